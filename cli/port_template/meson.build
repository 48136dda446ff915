# What `qx new-port` writes: this folder's files, and under qexact/ what they need from the project.
port_template_table = custom_target(
  input: files('Makefile', 'port.c'),
  output: 'port_template_files.c',
  command: [embed_files, '--table', 'port_template_files', '--root', meson.current_source_dir(),
            '--output', '@OUTPUT@', '@INPUT@'],
)

agent_kit_table = custom_target(
  input: trial_files + files(
    '../../conformance/boards/posix.c',
    '../../conformance/boards/semihosting.c',
    '../../conformance/include/conformance/frame.h',
    '../../conformance/target/agent.c',
    '../../conformance/target/frame.c',
    '../../lib/include/qexact/agent.h',
    '../../lib/include/qexact/call.h',
    '../../lib/include/qexact/port.h',
    '../../lib/include/qexact/shape.h',
    '../../lib/include/qexact/types.h',
  ),
  output: 'agent_kit_files.c',
  command: [embed_files, '--table', 'agent_kit_files', '--root', meson.project_source_root(),
            '--output', '@OUTPUT@', '@INPUT@'],
)
