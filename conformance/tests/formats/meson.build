criterion_tests += {
  'formats': files('../command.c', 'floats.c', 'jsonl.c', 'npy.c'),
}
