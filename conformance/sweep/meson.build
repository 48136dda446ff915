# Checks past the suites: every input of a domain, or random cases without end.
sweep_uses = [reports_dep, transports_dep]

sweep_library = static_library(
  'qexact-sweep',
  files(
    'domain.c',
    'expected.c',
    'fuzz.c',
    'report.c',
    'workers.c',
  ),
  include_directories: 'include',
  dependencies: sweep_uses,
)

sweep_dep = declare_dependency(
  include_directories: 'include', link_with: sweep_library, dependencies: sweep_uses,
)
