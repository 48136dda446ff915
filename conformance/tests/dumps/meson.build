criterion_tests += {
  'dumps': files('../command.c', 'diff_command.c', 'run_command.c'),
}
