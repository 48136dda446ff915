checkpoint_sources = []
