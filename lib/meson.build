public_includes = include_directories('include')

subdir('core')

library_sources = files(
  'call/conversions.c',
  'call/layers.c',
  'call/parameters.c',
  'call/run.c',
  'context.c',
  'convert/channels.c',
  'convert/dequantize.c',
  'convert/quantize.c',
  'convert/requantize.c',
  'convert/symmetric.c',
  'convert/widen.c',
  'encoding.c',
  'fixed_point.c',
  'layers/binary.c',
  'layers/check_params.c',
  'layers/depthwise.c',
  'layers/concatenation.c',
  'layers/curve.c',
  'layers/derive.c',
  'layers/exponential.c',
  'layers/frame.c',
  'layers/prepare.c',
  'layers/fully_connected.c',
  'layers/hybrid.c',
  'layers/matrix.c',
  'layers/matrix_packed.c',
  'layers/matrix_slab.c',
  'layers/mean.c',
  'layers/pad.c',
  'layers/pool.c',
  'layers/requantize.c',
  'layers/softmax.c',
  'layers/transpose.c',
  'layers/walk.c',
  'model/arena.c',
  'model/model.c',
  'model/step.c',
  'parallel.c',
  'params/activation.c',
  'params/choose_scale.c',
  'params/conv.c',
  'scalar/depthwise.c',
  'scalar/binary.c',
  'scalar/dequantize.c',
  'scalar/flip.c',
  'scalar/hybrid.c',
  'scalar/look_up.c',
  'scalar/matrix.c',
  'scalar/patches.c',
  'scalar/quantize.c',
  'scalar/requantize.c',
  'version.c',
)

# A back end's instruction-set flags reach only its own files.
backend_names = ['scalar']
backend_args = []
backend_libraries = []
backend_family = get_option('only_backend') == 'scalar' ? '' : host_machine.cpu_family()
if backend_family == 'arm'
  subdir('cortex_m')
endif
if backend_family == 'x86_64' and cc.has_argument('-mavx2')
  subdir('x86')
endif
if backend_family == 'aarch64' and host_machine.endian() == 'little' and cc.has_argument(
  '-march=armv8.2-a+i8mm',
)
  subdir('aarch64')
endif
# Version 0.12 of the intrinsics gave them their rounding modes.
if backend_family == 'riscv64' and host_machine.endian() == 'little' and cc.compiles(
  '_Static_assert(__riscv_v_intrinsic >= 12000, "");', args: '-march=rv64gcv', name: 'RVV intrinsics',
)
  subdir('riscv')
endif

if get_option('only_backend') not in ['all', 'scalar']
  if get_option('only_backend') not in backend_names
    error('-Donly_backend=@0@: with this compiler and its flags there is only @1@'.format(
      get_option('only_backend'), ', '.join(backend_names)))
  endif
  backend_names = [get_option('only_backend')]
  backend_args += '-DQX_ONE_BACKEND'
endif

# A subproject follows default_library. The project itself always has the archive, which qx links.
has_shared_library = (
  get_option('default_library') != 'static'
  and get_option('b_staticpic')
  and host_machine.system() not in ['none', 'windows']
)

libqexact = static_library(
  'qexact', library_sources,
  include_directories: core_includes,
  link_whole: [core_library, backend_libraries],
  c_args: [freestanding_args, backend_args],
  gnu_symbol_visibility: 'hidden',
  install: not meson.is_subproject(),
  install_tag: 'devel',
)
qexact_dep = declare_dependency(include_directories: public_includes, link_with: libqexact)

# Raised by a release that breaks packaging/abi/libqexact.txt.
soversion = 0

if has_shared_library
  libqexact_shared = shared_library(
    'qexact',
    link_whole: libqexact,
    soversion: soversion,
    install: true,
    install_tag: 'runtime',
  )
  meson.override_dependency(
    'qexact', declare_dependency(include_directories: public_includes, link_with: libqexact_shared),
  )
else
  meson.override_dependency('qexact', qexact_dep)
endif
