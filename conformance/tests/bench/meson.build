criterion_tests += {
  'bench': files('bench_test.c'),
}
topic_deps += {'bench': bench_dep}
