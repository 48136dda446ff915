# Cases: their generators and their file format.
vectors_uses = [ref_dep, formats_dep]

subdir('generate')
subdir('ops')
subdir('jsonl')

vectors_library = static_library(
  'qexact-vectors',
  files(
    'case.c',
  ),
  generate_sources, operation_generators, smoke_ids, jsonl_sources,
  include_directories: 'include',
  dependencies: [vectors_uses, jansson_dep, dependency('threads')],
)

vectors_dep = declare_dependency(
  include_directories: 'include', link_with: vectors_library, dependencies: vectors_uses,
)
