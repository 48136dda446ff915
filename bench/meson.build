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

xnnpack_feature = get_option('xnnpack')
xnnpack_deps = [
  cc.find_library('XNNPACK', has_headers: ['xnnpack.h', 'pthreadpool.h'], required: xnnpack_feature),
  cc.find_library('cpuinfo', has_headers: ['cpuinfo.h'], required: xnnpack_feature),
]
if xnnpack_feature.require(
  xnnpack_deps[0].found() and xnnpack_deps[1].found() and cc.compiles(
    '''#include <xnnpack.h>
    int f(void) { return xnn_setup_convert_nc_f16_f32(0, 0, 0, 0, 0); }''',
    name: 'XNNPACK\'s interface of 2022',
  ),
  error_message: 'the benchmark needs XNNPACK\'s interface of 2022, which Debian 12 has',
).allowed()
  bench_sources += files('peers/xnnpack.c', 'peers/xnnpack_layers.c')
if have_xnnpack
  bench_sources += files('peers/xnnpack.c')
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
