criterion_tests += {}
