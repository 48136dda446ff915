criterion_tests += {
  'formats': files('floats.c', 'npy.c', 'suggestions.c', 'tensor_formats.c'),
  'outputs': files('memory_limits.c', 'output_file.c', 'whole_outputs.c'),
  'text': files(
    'text/lookalikes.c', 'text/other_tools.c', 'text/pasted.c', 'text/reading.c',
    'text/round_trips.c', 'text/saved_files.c', 'text/serial_logs.c',
  ),
}
