bench_sources = files(
  'buffers.c',
  'cases.c',
  'conversion_cases.c',
  'layer_cases.c',
  'lineup.c',
  'measure.c',
  'peers/memory.c',
  'peers/naive.c',
  'report.c',
)
bench_dependencies = [conformance_dep, jansson_dep]
bench_args = []

if have_xnnpack
  bench_sources += files('peers/xnnpack.c', 'peers/xnnpack_layers.c')
  bench_dependencies += xnnpack_deps
  bench_args += '-DBENCH_WITH_XNNPACK'
endif

bench_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: static_library(
    'qexact-bench', bench_sources, c_args: bench_args, dependencies: bench_dependencies,
  ),
  dependencies: bench_dependencies,
)

qx_bench = executable('qx-bench', 'main.c', dependencies: bench_dep)
benchmark('qx-bench', qx_bench, timeout: 900, verbose: true)
