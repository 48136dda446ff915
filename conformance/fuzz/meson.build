# ./run links these with libFuzzer. Any other build only puts them under the project's warnings.
foreach name : ['jsonl', 'npy', 'request', 'text', 'tflite']
  build_target(
    'fuzz-' + name, name + '.c', 'input_file.c',
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
    dependencies: [analysis_dep, conformance_dep],
  )
endforeach

executable('request-seeds', 'request_seeds.c', dependencies: conformance_dep)
