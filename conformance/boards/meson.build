# The library behind the firmware agent: one program for each back end. The host has one too, which
# keeps this code under the sanitizers and the linter.
agent_main = files(host_machine.system() == 'none' ? 'semihosting.c' : 'posix.c')
agent_memory = meson.get_external_property('agent_memory', 64 * 1024 * 1024)

# Ports other than the library, one row each: a name, and the sources that define qx_port_entry.
other_ports = {
  'integer-kernels': files(
    '../examples/integer_kernels/adapter.c', '../examples/integer_kernels/kernels.c',
  ),
  'template': files('../../cli/port_template/port.c'),
}

agents = {}
foreach backend : meson.is_cross_build() ? backend_names : ['scalar']
  agents += {
    backend: executable(
      'agent-' + backend, agent_main, 'library_entry.c',
      include_directories: conformance_includes,
      c_args: ['-DAGENT_BACKEND="@0@"'.format(backend), '-DAGENT_MEMORY=@0@'.format(agent_memory)],
      link_with: agent_library,
      dependencies: qexact_dep,
    ),
  }
endforeach

foreach name, sources : other_ports
  agents += {
    name: executable(
      'agent-' + name, agent_main, sources,
      c_args: '-DAGENT_MEMORY=@0@'.format(agent_memory),
      link_with: agent_library,
      dependencies: qexact_dep,
    ),
  }
endforeach

# Whole models on each back end, where there is the memory.
model_memory = meson.get_external_property('model_memory', 2 * 1024 * 1024)
model_dumps = {}
foreach backend : model_memory != 0 ? backend_names : []
  model_dumps += {
    backend: executable(
      'model-dump-' + backend, 'model_dump.c',
      c_args: ['-DMODEL_BACKEND="@0@"'.format(backend), '-DMODEL_MEMORY=@0@'.format(model_memory)],
      dependencies: qexact_dep,
    ),
  }
endforeach
check_models = files('../cross/check_models.py')
model_folders = {
  'sample': [meson.project_source_root() / 'conformance/models'],
  'published': ['--tflm', meson.project_source_root() / '../shared/models'],
  'stateful-published': [
    '--only', 'hey_jarvis', '--only', 'okay_nabu', '--only', 'trained_lstm_int8',
    meson.project_source_root() / '../shared/models/wider',
  ],
}

# A cross build runs them on each of its processors, in ../cross.
foreach backend, model_dump : meson.is_cross_build() ? {} : model_dumps
  foreach name, folder : model_folders
    test('@0@-models-@1@'.format(name, backend), python,
         args: [check_models, folder, '--', model_dump], timeout: 600)
  endforeach
endforeach
