criterion_tests += {
  'text': files('../command.c', 'lookalikes.c', 'pasted.c', 'reading.c', 'round_trips.c', 'saved_files.c'),
}
