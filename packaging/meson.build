# What is installed beside qx. library/ comes earlier, as it needs none of the tools.

foreach folder : ['golden', 'peer']
  install_subdir(
    '../vectors' / folder,
    install_dir: get_option('datadir') / 'qexact/vectors', install_tag: 'vectors',
  )
endforeach

subdir('manual')
subdir('single_file')

# Instrumented code links only into a program that has the same instruments.
has_packaging_tests = (
  has_shared_library and get_option('tests').allowed()
  and get_option('b_sanitize') == 'none' and not get_option('b_coverage')
)
subdir('abi')
subdir('tests')
