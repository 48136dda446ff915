conformance_includes = include_directories('../include')

# Freestanding: these also run on targets.
target_sources = files(
  'agent.c',
  'frame.c',
  'library_port.c',
  'request.c',
  'trial.c',
  'wire.c',
)

# qx_agent_serve of <qexact/agent.h>. It brings its own core, which a shared libqexact hides, and so
# serves a port that doesn't use libqexact at all.
agent_library = static_library(
  'qexact-agent', target_sources,
  include_directories: [conformance_includes, core_includes],
  link_whole: core_library,
  c_args: freestanding_args,
  build_by_default: false,
  install: not meson.is_subproject(),
  install_tag: 'devel',
)
meson.override_dependency(
  'qexact-agent', declare_dependency(include_directories: public_includes, link_with: agent_library),
)
