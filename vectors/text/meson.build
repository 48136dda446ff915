text_sources = []
