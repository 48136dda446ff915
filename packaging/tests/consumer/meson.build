project('consumer', 'c')

executable(
  'consumer', 'main.c', 'port.c',
  c_args: '-DAGENT_MEMORY=67108864',
  dependencies: [dependency('qexact'), dependency('qexact-agent')],
)
