subdir('port_template')

qx = executable(
  'qx',
  files(
    'arguments.c',
    'candidates.c',
    'cases.c',
    'conversion.c',
    'dequantize.c',
    'export.c',
    'eval.c',
    'failure.c',
    'fuzz.c',
    'gen.c',
    'identify.c',
    'list.c',
    'loss.c',
    'main.c',
    'model_file.c',
    'overwriting.c',
    'new_port.c',
    'params.c',
    'quantize.c',
    'sweep.c',
    'values.c',
    'verify.c',
  ),
  port_template_table,
  agent_kit_table,
  c_args: '-DQX_PROJECT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: conformance_dep,
)

# For tests: its avx512 back end runs wherever AVX2 does.
qx_simde = executable(
  'qx-simde',
  objects: qx.extract_all_objects(recursive: false),
  dependencies: simde_conformance_dep,
)
