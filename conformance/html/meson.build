html_sources = []
