public_includes = include_directories('include')

subdir('core')

library_sources = files(
  'call/conversions.c',
  'call/parameters.c',
  'call/run.c',
  'encoding.c',
  'fixed_point.c',
  'params/activation.c',
  'params/choose_scale.c',
  'params/conv.c',
)

libqexact = static_library(
  'qexact', library_sources,
  include_directories: core_includes,
  link_whole: core_library,
  c_args: freestanding_args,
  gnu_symbol_visibility: 'hidden',
)

qexact_dep = declare_dependency(include_directories: public_includes, link_with: libqexact)
meson.override_dependency('qexact', qexact_dep)
