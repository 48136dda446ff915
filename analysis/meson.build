# What is done with models and tensors. It returns errors and data, and never exits or prints.
analysis_uses = [explain_dep, graph_dep]

analysis_library = static_library(
  'qexact-analysis',
  files(
    'checkpoint/dequantize.c',
    'checkpoint/quantize.c',
    'checkpoint/rewriting.c',
    'compare/operands.c',
    'compare/order.c',
    'compare/patterns.c',
    'convert/converter.c',
    'convert/loss.c',
    'diff/causes.c',
    'diff/diff.c',
    'diff/releases.c',
    'dumps/dump_folder.c',
    'dumps/dump_log.c',
    'dumps/dump_names.c',
    'dumps/dump_writer.c',
    'dumps/earlier_dump.c',
    'lint/accumulators.c',
    'lint/layers.c',
    'lint/rules.c',
    'lint/weights.c',
    'model/inspection.c',
    'model/layer_calls.c',
    'model/layer_cases.c',
    'model/model_file.c',
    'model/runnable.c',
    'model/spelling.c',
    'run/batch_runner.c',
    'run/inference.c',
    'run/model_inputs.c',
    'run/model_run.c',
    'run/raw_samples.c',
    'run/result_files.c',
    'run/samples.c',
    'run/samples_text.c',
    'run/skipped_layers.c',
  ),
  include_directories: 'include',
  dependencies: [analysis_uses, jansson_dep],
)

analysis_dep = declare_dependency(
  include_directories: 'include', link_with: analysis_library, dependencies: analysis_uses,
)
