# What puts a case to a port on a target: qx carries these, for exported programs and new ports.
trial_files = core_sources + core_headers + files(
  'include/conformance/request.h',
  'include/conformance/trial.h',
  'include/conformance/wire.h',
  'target/request.c',
  'target/trial.c',
  'target/wire.c',
)

subdir('boards')

# Instrumented code has data and calls of its own.
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  test('freestanding', python, args: [files('cross/check_freestanding.py'), libqexact])
endif

if meson.is_cross_build()
  subdir_done()
endif

# It needs a build of the kernels, which each program chooses.
target_dep = declare_dependency(
  include_directories: conformance_includes,
  link_with: static_library(
    'qexact-target', target_sources, include_directories: conformance_includes, dependencies: core_dep,
  ),
)

subdir('runner')
subdir('transports')
subdir('explain')
subdir('reports')
subdir('export')
subdir('sweep')
subdir('simde')

conformance_parts = [export_dep, reports_dep, sweep_dep, transports_dep]
conformance_dep = declare_dependency(dependencies: [conformance_parts, qexact_dep])
