# What other builds need in order to find the installed library.

install_subdir(
  '../../lib/include/qexact', install_dir: get_option('includedir'), install_tag: 'devel',
)

doc_dir = get_option('datadir') / 'doc/qexact'
install_data('../../CHANGELOG.md', '../../LICENSE', install_dir: doc_dir, install_tag: 'doc')
install_subdir('../../docs', install_dir: doc_dir, install_tag: 'doc')

foreach name, description : {
  'qexact': 'Bit-exact quantization and int8 layers',
  'qexact-agent': 'The firmware agent, which answers qx verify with a port',
}
  import('pkgconfig').generate(
    name: name, description: description, libraries: ['-L${libdir}', '-l' + name],
  )
endforeach

cmake_dir = get_option('libdir') / 'cmake/qexact'
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR_VERSION': meson.project_version().split('.')[0],
  'POINTER_BYTES': cc.sizeof('void *'),
  'CMAKE_DIR': get_option('prefix') / cmake_dir,
  'INCLUDE_DIR': get_option('prefix') / get_option('includedir'),
  'SHARED_FILE': has_shared_library ? import('fs').name(libqexact_shared.full_path()) : '',
}
foreach name : ['qexact-config.cmake', 'qexact-config-version.cmake']
  configure_file(
    input: name + '.in', output: name, configuration: cmake_values, format: 'cmake@',
    install_dir: cmake_dir, install_tag: 'devel',
  )
endforeach
