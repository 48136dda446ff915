vectors_includes = include_directories('include')
jansson_dep = dependency('jansson')

# The rooms that run on the host use POSIX.
host_args = ['-D_DEFAULT_SOURCE']

vectors_sources = files(
  'arena.c',
  'case.c',
  'problem.c',
)

vectors_library = static_library(
  'qexact-vectors', vectors_sources,
  include_directories: vectors_includes,
  c_args: host_args,
  dependencies: [ref_dep, jansson_dep],
)

vectors_dep = declare_dependency(
  include_directories: vectors_includes,
  compile_args: host_args,
  link_with: vectors_library,
  dependencies: ref_dep,
)
