model_sources = files(
  'crew.c',
  'diff.c',
  'diff_causes.c',
  'diff_text.c',
  'dump_folder.c',
  'dump_log.c',
  'dump_writer.c',
  'inference.c',
  'layer_calls.c',
  'layer_cases.c',
  'samples.c',
  'samples_text.c',
)
