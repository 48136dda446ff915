if not has_shared_library
  subdir_done()
endif

check_abi = ['-B', files('check_abi.py')]
abi_inputs = [files('libqexact.txt'), meson.project_source_root() / 'lib/include/qexact', libqexact_shared]

run_target('refresh-abi', command: [python, check_abi, 'refresh', abi_inputs])

if has_packaging_tests
  test('abi', python, args: [check_abi, 'check', abi_inputs], suite: 'packaging', timeout: 120)
endif
