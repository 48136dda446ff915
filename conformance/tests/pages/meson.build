criterion_tests += {
  'pages': files(
    '../command.c', 'chart_files.c', 'heat_maps.c', 'hostile_names.c', 'page_commands.c', 'parsed.c',
  ),
}
