# All that an exported program consists of, but for its cases and the public headers.
self_check_table = custom_target(
  input: trial_files + files('../include/conformance/self_check.h', '../target/self_check.c'),
  output: 'self_check_sources.c',
  command: [embed_files, '--table', 'self_check_sources', '--root', meson.project_source_root(),
            '--output', '@OUTPUT@', '@INPUT@'],
)

export_sources = [
  self_check_table,
  files('amalgam.c', 'case_folder.c', 'folders.c', 'output_folder.c', 'program.c', 'questions.c'),
]

# Nothing links this; it puts the file under the project's warnings.
static_library(
  'qexact-self-check', '../target/self_check.c',
  include_directories: [conformance_includes, core_includes],
)
