criterion_tests += {
  'outputs': files('../command.c', 'output_file.c', 'whole_outputs.c'),
}
