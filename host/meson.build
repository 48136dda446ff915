# What any program on the host needs. It knows no reference and no vector.
host_args = ['-D_DEFAULT_SOURCE'] # POSIX
jansson_dep = dependency('jansson', not_found_message: 'On Debian, install libjansson-dev')

subdir('base')
subdir('formats')
