jsonl_sources = files(
  'json_attrs.c',
  'json_case.c',
  'json_data.c',
  'json_keys.c',
  'json_line.c',
  'json_list.c',
  'json_params.c',
  'json_tensor.c',
  'jsonl_read.c',
  'jsonl_write.c',
  'profile_file.c',
  'reply.c',
)
