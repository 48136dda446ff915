qx = executable(
  'qx',
  files(
    'arguments.c',
    'failure.c',
    'main.c',
    'values.c',
  ),
  c_args: '-DQX_PROJECT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: conformance_dep,
)
