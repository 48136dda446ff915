archive_sources = []
archive_deps = []
