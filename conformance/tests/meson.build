criterion_dep = dependency('criterion', required: get_option('tests'))
if not criterion_dep.found()
  subdir_done()
endif

# Leaks and undefined behaviour fail a test only if the sanitizers abort.
test_environment = {
  'ASAN_OPTIONS': 'abort_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1',
}

board = executable('board', 'fixtures/board.c', dependencies: conformance_dep)
bad_port = shared_module(
  'bad-port', 'fixtures/bad_port.c',
  c_args: host_args,
  dependencies: qexact_dep.partial_dependency(includes: true),
  override_options: ['b_sanitize=none'], # its faults are for the runner to find
)

fragile_port = shared_module('fragile-port', 'fixtures/fragile_port.c', dependencies: conformance_dep)
mistaken = executable('mistaken', 'fixtures/mistaken.c', dependencies: conformance_dep)
mistaken_port = shared_module('mistaken-port', 'fixtures/mistaken.c', dependencies: conformance_dep)
no_port = shared_module('no-port', 'fixtures/bad_port.c',
  c_args: [host_args, '-Dqx_port_entry=misspelt_entry'],
  dependencies: qexact_dep.partial_dependency(includes: true),
  override_options: ['b_sanitize=none'],
)

# For scripts/choose_smoke.py and scripts/mutate.py.
executable('survey', 'fixtures/survey.c', 'case_features.c', dependencies: conformance_dep)
executable('mutant-judge', 'fixtures/mutant_judge.c', dependencies: conformance_dep)

sample_layers = custom_target(
  input: '../models/sample.tflite',
  output: 'sample_layers.h',
  command: [qx, 'inspect', '@INPUT@', '--format', 'c', '--prefix', 'sample'],
  capture: true,
)

# One program a topic, so that Meson runs them side by side.
criterion_tests = {
  'arithmetic': files('calls.c', 'conversions.c', 'parameters.c', 'properties.c'),
  'bench': files('bench_test.c', 'command.c'),
  'cli': files('cli_convert.c', 'cli_gen.c', 'cli_usage.c', 'command.c'),
  'context': files('context.c'),
  'convert_kernels': files('convert_kernels.c', 'convert_shortcuts.c', 'fenced.c'),
  'depthwise_kernels': files('depthwise_kernels.c', 'depthwise_thresholds.c', 'fenced.c'),
  'explanations': files('command.c', 'explanations.c'),
  'export_folders': files('command.c', 'export_folders.c'),
  'export_program': files('command.c', 'export_program.c'),
  'firmware': files('command.c', 'firmware.c'),
  'fuzz': files('command.c', 'fuzz.c'),
  'identify': files('command.c', 'identify.c'),
  'sweep': files('command.c', 'sweep.c'),
  'generators': files('generators.c'),
  'matrix_kernels': files('fenced.c', 'matrix_kernels.c', 'matrix_thresholds.c'),
  'layer_vectors': files('case_features.c', 'layer_vectors.c'),
  'layers': files('calls.c', 'layer_values.c', 'typed_layers.c'),
  'model_tools': [sample_layers] + files(
    '../../cli/lint/accumulators.c', '../examples/integer_kernels/kernels.c', 'command.c',
    'inspect_command.c', 'lint_command.c',
  ),
  'power': files('case_features.c', 'power.c'),
  'neighbour_kernels': files('fenced.c', 'neighbour_kernels.c'),
  'processes': files('backoff.c', 'bad_ports.c', 'command.c'),
  'porting': files('command.c', 'porting.c'),
  'verdicts': files('command.c', 'shortfalls.c', 'survivors.c'),
  'runner': files('calls.c', 'command.c', 'exchange.c', 'runner.c', 'verify_command.c'),
}

# What a topic links in place of conformance_dep.
topic_deps = {'bench': bench_dep}

subdir('checkpoints')
subdir('dumps')
subdir('formats')
subdir('outputs')
subdir('pages')
subdir('tensors')
subdir('text')
subdir('tflite')

foreach topic : ['convert_kernels', 'depthwise_kernels', 'matrix_kernels', 'neighbour_kernels']
  criterion_tests += {topic + '-simde': criterion_tests[topic] + files('simde.c')}
  topic_deps += {topic + '-simde': simde_conformance_dep}
endforeach

# A disabler among a test's dependencies would drop the test without a word.
qx_simde_if_built = is_disabler(qx_simde) ? [] : [qx_simde]

foreach topic, sources : criterion_tests
  program = executable(
    'test-' + topic, sources,
    c_args: [
      '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
      '-DSOURCE_DIR="@0@"'.format(meson.project_source_root()),
      '-DBUILD_DIR="@0@"'.format(meson.project_build_root()),
      is_disabler(qx_simde) ? [] : ['-DHAVE_QX_SIMDE'],
    ],
    dependencies: [topic_deps.get(topic, conformance_dep), criterion_dep, dependency('threads')],
  )
  test(topic, program, args: ['--tap', '--jobs=1'], protocol: 'tap', env: test_environment,
       depends: [qx, qx_simde_if_built, qx_bench, board, bad_port, no_port, fragile_port, mistaken,
                 mistaken_port],
       priority: topic in ['explanations', 'generators'] ? 1 : 0, # the longest
       timeout: 600)
endforeach

# Where AVX2 is there, this includes the avx512 back end.
test('verify-simde', qx_simde, args: ['verify'], env: test_environment, timeout: 600)

test(
  'without-kernels',
  executable(
    'without-kernels', 'without_kernels.c',
    link_whole: [ref_library, vectors_library],
    dependencies: [vectors_dep, jansson_dep, archive_deps],
  ),
  env: test_environment,
)

test(
  'agent-scalar', python,
  args: [files('../cross/verify_target.py'), '--qx', qx, '--suite', 'smoke', agents['scalar']],
  env: test_environment,
  timeout: 600,
)

# Pages whose examples are performed. Some link the library, which they can't if it is instrumented.
pages = [
  'checkpoints', 'command-line', 'export', 'firmware', 'mistakes', 'models',
  'pipe-and-shared-objects', 'porting', 'reports', 'tensor-files', 'text-files', 'vector-format',
]
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  pages += ['../README', 'benchmark', 'c-api', 'installing', 'single-file']
endif
foreach page : pages
  test('docs-' + page.split('/')[-1], python,
       args: [files('run_page.py', '../../docs' / page + '.md'), qx], depends: qx_bench,
       suite: page in ['installing', 'single-file'] ? 'packaging' : [],
       protocol: 'tap', env: test_environment, timeout: 600)
endforeach
test('manual', python, args: [files('check_manual.py'), qx], protocol: 'tap', env: test_environment)

test(
  'threads',
  executable('test-threads', 'threads.c', dependencies: [conformance_dep, dependency('threads')]),
  protocol: 'tap',
  env: test_environment + {'TSAN_OPTIONS': 'halt_on_error=1'},
  timeout: 600,
)

# Whole sweeps. A back end that this processor lacks is skipped.
sweep_or_skip = 'p=$1; shift; all=$("$0" list ports) || exit 1; echo "$all" | grep -q "^$p\\b" || exit 77; exec "$0" sweep --port "$p" "$@"'
whole_sweeps = {}
foreach profile : ['tflm', 'tflm-single', 'pod', 'xnnpack', 'onnx', 'pytorch']
  foreach kind, scale : {'ordinary': '0.0372', 'power-of-two': '0.125', 'tiny': '1e-42', 'huge': '3e38'}
    whole_sweeps += {
      'quantize-' + profile + '-' + kind: [
        '--profile', profile, '--scale', scale,
        profile == 'pod' ? ['--type=u8', '--zero-point=131'] : '--zero-point=-3',
      ],
    }
  endforeach
endforeach
foreach profile : ['tflm', 'tflm-single']
  foreach pair : [['1518500250', '-7'], ['1073741824', '-1'], ['2147483647', '-31'], ['1234567891', '3']]
    whole_sweeps += {
      'rescale-' + profile + '-' + pair[0]: [
        '--op=rescale', '--profile', profile, '--multiplier=' + pair[0], '--shift=' + pair[1],
      ],
    }
  endforeach
endforeach
foreach name, arguments : whole_sweeps
  # Every back end has the same rescale.
  foreach port : name.startswith('rescale') ? ['scalar'] : ['scalar', 'avx2', 'avx512']
    test('sweep-' + port + '-' + name, find_program('sh'),
         args: ['-c', sweep_or_skip, qx, port, arguments], suite: 'slow', is_parallel: false,
         timeout: 1800)
  endforeach
endforeach
