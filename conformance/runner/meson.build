# Puts cases to candidates, judges the answers and keeps the score.
runner_uses = [vectors_dep, target_dep]

runner_library = static_library(
  'qexact-runner',
  files(
    'baseline.c',
    'case_folder.c',
    'exchange.c',
    'in_process.c',
    'judge.c',
    'load_port.c',
    'ports.c',
    'session.c',
    'shortfall.c',
  ),
  include_directories: 'include',
  dependencies: runner_uses,
)

runner_dep = declare_dependency(
  include_directories: 'include', link_with: runner_library, dependencies: runner_uses,
)
