embed_files = find_program('../scripts/embed_files.py')

# What puts a case to a port on a target: qx carries these, for exported programs and new ports.
trial_files = core_sources + core_headers + files(
  'include/conformance/request.h',
  'include/conformance/trial.h',
  'include/conformance/wire.h',
  'target/request.c',
  'target/trial.c',
  'target/wire.c',
)

subdir('boards')

# Instrumented code has data and calls of its own.
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  test('freestanding', python, args: [files('cross/check_freestanding.py'), libqexact])
endif

if meson.is_cross_build()
  subdir_done()
endif

runner_sources = files(
  'explain/diagnosis.c',
  'explain/evidence.c',
  'explain/identity.c',
  'explain/identity_report.c',
  'explain/matches.c',
  'explain/matches_json.c',
  'explain/patterns.c',
  'explain/shrink.c',
  'explain/traits.c',
  'explain/wording.c',
  'runner/backoff.c',
  'runner/capture.c',
  'runner/child.c',
  'runner/describe.c',
  'runner/exchange.c',
  'runner/firmware.c',
  'runner/firmware_line.c',
  'runner/fuzz.c',
  'runner/guarded_room.c',
  'runner/in_process.c',
  'runner/judge.c',
  'runner/keeper.c',
  'runner/load_port.c',
  'runner/port_server.c',
  'runner/ports.c',
  'runner/process_group.c',
  'runner/program.c',
  'runner/progress.c',
  'runner/recording.c',
  'runner/recording_folder.c',
  'runner/recording_hex.c',
  'runner/recording_lines.c',
  'runner/report_json.c',
  'runner/report_junit.c',
  'runner/result_log.c',
  'runner/scoreboard.c',
  'runner/serial.c',
  'runner/session.c',
  'runner/shared_object.c',
  'runner/shortfall.c',
  'runner/supervisor.c',
  'runner/terminal.c',
  'runner/thread_pool.c',
  'sweep/domain.c',
  'sweep/expected.c',
  'sweep/report.c',
  'sweep/workers.c',
)

subdir('export')
subdir('html')
subdir('model')

pthreadpool_dep = cc.find_library(
  'pthreadpool', has_headers: 'pthreadpool.h', required: get_option('threads'),
)

conformance_library = static_library(
  'qexact-conformance', target_sources, runner_sources, export_sources, html_sources,
  model_sources,
  include_directories: [conformance_includes, line_reader_includes],
  c_args: pthreadpool_dep.found() ? ['-DHAVE_PTHREADPOOL'] : [],
  dependencies: [vectors_dep, jansson_dep, pthreadpool_dep],
)

# Everything but the kernels, for programs that link another build of those.
runner_dep = declare_dependency(
  include_directories: conformance_includes,
  link_with: conformance_library,
  dependencies: vectors_dep,
)
conformance_dep = declare_dependency(dependencies: [runner_dep, qexact_dep])

subdir('simde')
