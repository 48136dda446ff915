if not has_packaging_tests
  subdir_done()
endif

# The slowest start first.
foreach topic : ['git_subproject', 'archive', 'installed', 'headers', 'shells', 'abi_changes']
  test(
    topic, python,
    args: ['-B', files('test_' + topic + '.py'), meson.project_build_root()],
    depends: [qx, libqexact_shared, agent_library, manual_files, single_file],
    protocol: 'tap',
    suite: 'packaging',
    timeout: 900,
  )
endforeach
