archive_sources = files(
  'archive.c',
  'npz.c',
  'safetensors_data.c',
  'safetensors_header.c',
  'shards.c',
)
archive_deps = [dependency('libzip', not_found_message: 'On Debian, install libzip-dev')]
