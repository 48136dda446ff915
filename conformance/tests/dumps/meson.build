criterion_tests += {
  'dumps': files('../command.c', 'diff_command.c', 'diff_verdicts.c', 'dump_folders.c', 'raw_inputs.c',
                 'run_command.c'),
}
