# Reaches a candidate outside this process.
transports_uses = [runner_dep]

transports_library = static_library(
  'qexact-transports',
  files(
    'backoff.c',
    'child.c',
    'firmware.c',
    'firmware_line.c',
    'guarded_buffer.c',
    'keeper.c',
    'port_server.c',
    'process_group.c',
    'program.c',
    'recording.c',
    'recording_folder.c',
    'recording_hex.c',
    'recording_lines.c',
    'serial.c',
    'shared_object.c',
    'supervisor.c',
  ),
  include_directories: 'include',
  dependencies: [transports_uses, jansson_dep],
)

transports_dep = declare_dependency(
  include_directories: 'include', link_with: transports_library, dependencies: transports_uses,
)
