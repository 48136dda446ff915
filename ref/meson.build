ref_includes = include_directories('include')
libm_dep = cc.find_library('m', required: false)

ref_library = static_library(
  'qexact-ref',
  files(
    'dequantize.c',
    'evaluation.c',
    'layer_params.c',
    'multipliers.c',
    'quantize.c',
    'ref.c',
    'requantize.c',
    'runtimes.c',
    'steps.c',
  ),
  include_directories: ref_includes,
  dependencies: [core_dep, libm_dep],
)

ref_dep = declare_dependency(
  include_directories: ref_includes,
  link_with: ref_library,
  dependencies: [core_dep, libm_dep],
)
