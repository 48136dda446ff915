# ./run links these with libFuzzer. Any other build only puts them under the project's warnings.
archive_formats = {'npz': 'ARCHIVE_NPZ', 'safetensors': 'ARCHIVE_SAFETENSORS'}
foreach name : ['hex', 'jsonl', 'log', 'npy', 'npz', 'profile', 'request', 'safetensors', 'text',
                'tflite']
  build_target(
    'fuzz-' + name, name in archive_formats ? 'archive.c' : name + '.c', 'fuzzer.c',
    c_args: name in archive_formats ? ['-DFUZZED_FORMAT=' + archive_formats[name]] : [],
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
    dependencies: [analysis_dep, conformance_dep],
  )
endforeach

executable('request-seeds', 'request_seeds.c', dependencies: conformance_dep)
