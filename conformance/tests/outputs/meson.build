criterion_tests += {
  'outputs': files('../command.c', 'output_file.c', 'overwriting.c', 'whole_outputs.c'),
}
