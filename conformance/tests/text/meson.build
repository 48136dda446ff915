criterion_tests += {
  'text': files('../command.c', 'lookalikes.c', 'other_tools.c', 'pasted.c', 'reading.c', 'round_trips.c', 'saved_files.c', 'serial_logs.c'),
}
