library_sources += files('cpu.c')

backend_args += '-DQX_HAVE_AVX2'
backend_libraries += static_library(
  'qexact-avx2',
  files(
    'backend_avx2.c',
    'channels_avx2.c',
    'dequantize_avx2.c',
    'quantize_avx2.c',
    'quantize_bytes_avx2.c',
    'requantize_avx2.c',
  ),
  include_directories: core_includes,
  c_args: [
    freestanding_args, '-mavx2', '-mfma', '-mf16c', cc.get_supported_arguments('-falign-loops=32'),
  ],
  gnu_symbol_visibility: 'hidden',
)
