criterion_tests += {
  'tflite': files('../command.c', 'graphs.c', 'tflite_reader.c'),
}
