# Results for people and for tools: terminal, JSON, JUnit and HTML.
reports_uses = [explain_dep]

page_style = custom_target(
  input: 'page.css',
  output: 'page_style.c',
  command: [embed_files, '--table', 'page_style', '--root', meson.current_source_dir(),
            '--output', '@OUTPUT@', '@INPUT@'],
)

reports_library = static_library(
  'qexact-reports',
  files(
    'fit_report.c',
    'heat_map.c',
    'identity_report.c',
    'matches_json.c',
    'page_parts.c',
    'report_json.c',
    'report_junit.c',
    'result_log.c',
    'saved_failures.c',
    'scoreboard.c',
    'terminal.c',
    'verify_page.c',
  ),
  page_style,
  include_directories: 'include',
  dependencies: [reports_uses, jansson_dep],
)

reports_dep = declare_dependency(
  include_directories: 'include', link_with: reports_library, dependencies: reports_uses,
)
