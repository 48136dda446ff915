criterion_tests += {
  'cli': files('convert.c', 'gen.c', 'overwriting.c', 'profile_files.c', 'usage.c'),
}
