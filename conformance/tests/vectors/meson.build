criterion_tests += {
  'generators': files('generators.c'),
  'jsonl': files('jsonl.c'),
  'kernel_paths': files('case_features.c', 'kernel_paths.c'),
  'layer_vectors': files('case_features.c', 'layer_vectors.c'),
  'own_arithmetic': files('own_arithmetic.c'),
  'params': files('params.c'),
  'power': files('case_features.c', 'power.c'),
  'shared_edges': files('shared_edges.c'),
}

test(
  'without-kernels',
  executable(
    'without-kernels', 'without_kernels.c',
    link_whole: [ref_library, vectors_library],
    dependencies: [vectors_dep, jansson_dep, archive_deps],
  ),
  env: test_environment,
)
