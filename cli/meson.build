subdir('port_template')

# For qx and qx-bench. process.c takes the place of these functions in the project's own code.
process_dep = declare_dependency(
  sources: files('process.c'),
  include_directories: include_directories('.'),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=open_memstream',
)

qx = executable(
  'qx',
  files(
    'arguments.c',
    'candidates.c',
    'cases.c',
    'checkpoint/dequantize.c',
    'checkpoint/quantize.c',
    'checkpoint/report.c',
    'checkpoint/rewriting.c',
    'compare.c',
    'compare/order.c',
    'compare/patterns.c',
    'compare/report.c',
    'conversion.c',
    'dequantize.c',
    'diff.c',
    'eval.c',
    'export.c',
    'failure.c',
    'fuzz.c',
    'gen.c',
    'identify.c',
    'inspect.c',
    'inspect/header.c',
    'inspect/inspection.c',
    'inspect/json.c',
    'inspect/table.c',
    'inspect/text.c',
    'lint.c',
    'lint/accumulators.c',
    'lint/layers.c',
    'lint/weights.c',
    'list.c',
    'loss.c',
    'main.c',
    'model_file.c',
    'model_inputs.c',
    'new_port.c',
    'overwriting.c',
    'params.c',
    'quantize.c',
    'run.c',
    'sweep.c',
    'values.c',
    'verify.c',
  ),
  port_template_table,
  agent_kit_table,
  dependencies: [conformance_dep, jansson_dep, process_dep],
  install: true,
)

# For tests: its avx512 back end runs wherever AVX2 does.
qx_simde = executable(
  'qx-simde',
  objects: qx.extract_all_objects(recursive: false),
  dependencies: [simde_conformance_dep, jansson_dep, process_dep.partial_dependency(link_args: true)],
)
