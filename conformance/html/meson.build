html_sources = [
  custom_target(
    input: 'page.css',
    output: 'page_style.c',
    command: [embed_files, '--table', 'page_style', '--root', meson.current_source_dir(),
              '--output', '@OUTPUT@', '@INPUT@'],
  ),
  files('diff_page.c', 'heat_map.c', 'markup.c', 'page_parts.c', 'verify_page.c'),
]
