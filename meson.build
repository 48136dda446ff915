project(
  'qexact', 'c',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'warning_level=3', 'optimization=2', 'debug=false', 'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')

# The arithmetic is defined step by step: nothing may be fused or kept in extra precision.
add_project_arguments(
  cc.get_supported_arguments(
    '-ffp-contract=off', '-fexcess-precision=fast',
    '-Wconversion', '-Wno-sign-conversion', '-Wshadow', '-Wvla', '-Wmissing-prototypes',
    '-Wformat=2', '-Wundef',
  ),
  language: 'c',
)

# Each room's dependency object brings the headers of the rooms that it may use, and no others.
subdir('lib')
subdir('conformance/target')

if not meson.is_subproject()
  subdir('packaging/library')
endif

if get_option('tools').disable_auto_if(meson.is_subproject()).allowed()
  python = find_program('python3', native: true)
  add_test_setup('quick', exclude_suites: ['packaging', 'slow'], is_default: true)
  add_test_setup('all')

  if meson.is_cross_build()
    # Only the library and the agent: what needs a C library runs on this machine.
    subdir('conformance')
    subdir('conformance/cross')
    subdir('bench/instructions')
  else
    subdir('ref')
    subdir('host')
    subdir('vectors')
    subdir('conformance')
    subdir('analysis')
    subdir('cli')
    subdir('conformance/fuzz')
    subdir('conformance/peers')
    subdir('bench')
    subdir('conformance/tests')
    subdir('packaging')
    subdir('python')
  endif
endif
