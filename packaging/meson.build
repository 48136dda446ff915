# What is installed beside qx. library/ comes earlier, as it needs none of the tools.

vectors_folder = get_option('datadir') / 'qexact/vectors'
install_subdir('../vectors/peer', install_dir: vectors_folder, install_tag: 'vectors')

# The checkout has a file for each operation; an installation has the same cases in one.
custom_target(
  'smoke-vectors',
  output: 'smoke.jsonl',
  command: [qx, 'gen', '--suite', 'smoke', '-o', '@OUTPUT@'],
  install: true,
  install_dir: vectors_folder / 'golden',
  install_tag: 'vectors',
)
golden_case_files = []
foreach name : operation_names
  golden_case_files += name + '.jsonl'
endforeach
install_subdir(
  '../vectors/golden',
  exclude_files: golden_case_files, install_dir: vectors_folder, install_tag: 'vectors',
)

subdir('manual')
subdir('single_file')

# Instrumented code links only into a program that has the same instruments.
has_packaging_tests = (
  has_shared_library and get_option('tests').allowed()
  and get_option('b_sanitize') == 'none' and not get_option('b_coverage')
)
subdir('abi')
subdir('tests')
