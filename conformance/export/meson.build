# Cases as folders, as questions, or as a program that checks a port by itself.
export_uses = [runner_dep]

# All that an exported program consists of, but for its cases and the public headers.
self_check_table = custom_target(
  input: trial_files + files('../include/conformance/self_check.h', '../target/self_check.c'),
  output: 'self_check_sources.c',
  command: [embed_files, '--table', 'self_check_sources', '--root', meson.project_source_root(),
            '--output', '@OUTPUT@', '@INPUT@'],
)

export_library = static_library(
  'qexact-export',
  files(
    'amalgam.c',
    'folders.c',
    'program.c',
    'questions.c',
  ),
  self_check_table,
  include_directories: 'include',
  dependencies: export_uses,
)

export_dep = declare_dependency(
  include_directories: 'include', link_with: export_library, dependencies: export_uses,
)

# Nothing links this; it puts the file under the project's warnings.
static_library(
  'qexact-self-check', '../target/self_check.c',
  include_directories: [conformance_includes, core_includes],
)
