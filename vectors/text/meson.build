text_sources = files(
  'arrays.c',
  'cleaning.c',
  'declaration.c',
  'decoding.c',
  'json_objects.c',
  'log_prefix.c',
  'number.c',
  'read.c',
  'rows.c',
  'values.c',
  'words.c',
  'write.c',
)
