criterion_tests += {
  'cli': files('convert.c', 'gen.c', 'overwriting.c', 'usage.c'),
}
