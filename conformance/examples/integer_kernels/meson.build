integer_kernels_sources = files('adapter.c', 'kernels.c')
