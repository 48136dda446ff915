checkpoint_sources = files('dequantize.c', 'quantize.c', 'report.c', 'rewriting.c')
