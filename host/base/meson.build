# Memory, errors, whole-or-nothing files, signals, options and threads.
base_uses = [core_dep, libm_dep, declare_dependency(compile_args: host_args)]

embed_files = find_program('../../scripts/embed_files.py')
pthreadpool_dep = cc.find_library(
  'pthreadpool', has_headers: 'pthreadpool.h', required: get_option('threads'),
)

base_library = static_library(
  'qexact-base',
  files(
    'arena.c',
    'capture.c',
    'markup.c',
    'options.c',
    'output_file.c',
    'output_folder.c',
    'problem.c',
    'progress.c',
    'signal_cleanup.c',
    'suggestion.c',
    'thread_pool.c',
    'whole_file.c',
  ),
  include_directories: 'include',
  c_args: pthreadpool_dep.found() ? ['-DHAVE_PTHREADPOOL'] : [],
  dependencies: [base_uses, pthreadpool_dep, dependency('threads')],
)

base_dep = declare_dependency(
  include_directories: 'include', link_with: base_library, dependencies: base_uses,
)

# For qx and qx-bench. process.c takes the place of these functions in the project's own code.
process_dep = declare_dependency(
  sources: files('process.c'),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=open_memstream',
)
