criterion_tests += {
  'tensors': files('../command.c', 'compare.c', 'formats.c', 'suggestions.c'),
}
