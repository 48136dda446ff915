criterion_tests += {
  'outputs': files('../command.c', 'memory_limits.c', 'output_file.c', 'overwriting.c', 'whole_outputs.c'),
}
