criterion_tests += {
  'conditions': files('conditions.c'),
  'explanations': files('explanations.c'),
  'export_folders': files('export_folders.c'),
  'export_program': files('export_program.c'),
  'firmware': files('firmware.c'),
  'fit': files('fit.c'),
  'fuzz': files('fuzz.c'),
  'identify': files('identify.c'),
  'known_failures': files('known_failures.c'),
  'later_outputs': files('later_outputs.c'),
  'names': files('names.c'),
  'pages': files(
    'pages/chart_files.c', 'pages/heat_maps.c', 'pages/hostile_names.c', 'pages/page_commands.c',
    'pages/parsed.c',
  ),
  'porting': files('porting.c'),
  'probes': files('probes.c'),
  'processes': files('backoff.c', 'bad_ports.c'),
  'runner': files('exchange.c', 'operands.c', 'runner.c', 'verify_command.c'),
  'sweep': files('sweep.c'),
  'verdicts': files('shortfalls.c', 'survivors.c'),
}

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
