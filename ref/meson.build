ref_includes = include_directories('include')
libm_dep = cc.find_library('m', required: false)

# Only its header: layers/openblas.c loads it when it is needed.
openblas_dep = dependency('openblas', required: get_option('openblas'))
openblas_sources = []
if openblas_dep.found()
  openblas_sources = files('layers/openblas.c')
  openblas_dep = declare_dependency(dependencies: [
    openblas_dep.partial_dependency(compile_args: true, includes: true),
    dependency('dl'),
    dependency('threads'),
  ])
endif

ref_library = static_library(
  'qexact-ref',
  files(
    'dequantize.c',
    'evaluation.c',
    'layer_params.c',
    'layers/binary.c',
    'layers/curves.c',
    'layers/hybrid.c',
    'layers/layers.c',
    'layers/matrix.c',
    'layers/mean.c',
    'layers/moves.c',
    'layers/pool.c',
    'layers/weighted.c',
    'layers/weighted_params.c',
    'mistakes/catalogue.c',
    'mistakes/clamping.c',
    'mistakes/indexing.c',
    'mistakes/layers.c',
    'mistakes/parameters.c',
    'mistakes/rounding.c',
    'multipliers.c',
    'quantize.c',
    'ref.c',
    'requantize.c',
    'runtimes.c',
    'steps.c',
  ),
  openblas_sources,
  include_directories: ref_includes,
  c_args: openblas_dep.found() ? ['-DREF_HAVE_OPENBLAS'] : [],
  dependencies: [core_dep, libm_dep, openblas_dep],
)

ref_dep = declare_dependency(
  include_directories: ref_includes,
  link_with: ref_library,
  dependencies: [core_dep, libm_dep],
)
