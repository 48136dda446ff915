# The man page and the completions are written from qx's own help.
# One row a file: its kind, its name, its folder and its install tag.
manual_files = []
foreach row : [
  ['man', 'qx.1', get_option('mandir') / 'man1', 'man'],
  ['bash', 'qx', get_option('datadir') / 'bash-completion/completions', 'completions'],
  ['zsh', '_qx', get_option('datadir') / 'zsh/site-functions', 'completions'],
  ['fish', 'qx.fish', get_option('datadir') / 'fish/vendor_completions.d', 'completions'],
]
  manual_files += custom_target(
    'manual-' + row[0],
    output: row[1],
    command: [python, '-B', files('write_manual.py'), row[0], qx, backend_names],
    depend_files: files('completions.py', 'man_page.py', 'qx_help.py'),
    capture: true,
    install: true,
    install_dir: row[2],
    install_tag: row[3],
  )
endforeach
