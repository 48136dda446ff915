criterion_tests += {
  'tflite': files('../command.c', 'fields.c', 'graphs.c', 'tflite_reader.c'),
}
