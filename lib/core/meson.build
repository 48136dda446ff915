core_includes = [public_includes, include_directories('include')]

# -fbuiltin keeps memcpy of a few bytes a plain move. Clang ignores it beside -ffreestanding, so
# there the functions that it would bring in are named instead.
freestanding_args = cc.get_supported_arguments(
  cc.get_id() == 'clang' ? ['-fno-builtin-bcmp', '-fno-builtin-strlen'] : ['-ffreestanding', '-fbuiltin'],
)

# A parent project's c_args come after this project's arguments, but before a target's.
if meson.is_subproject()
  freestanding_args += cc.get_supported_arguments('-ffp-contract=off')
endif

# Exported programs and new ports carry both lists.
core_headers = files(
  'include/core/attributes.h',
  'include/core/checks.h',
  'include/core/elements.h',
  'include/core/layer_params.h',
  'include/core/layers.h',
  'include/core/names.h',
  'include/core/operations.h',
  'signatures.h',
)
core_sources = files(
  'attributes.c',
  'checks.c',
  'elements.c',
  'layer_params.c',
  'names.c',
  'operations.c',
  'shape.c',
  'signatures_convert.c',
  'signatures_layers.c',
  'signatures_moves.c',
  'signatures_params.c',
  'signatures_quantization.c',
  'signatures_weighted.c',
  'window.c',
)

graph_sources = files(
  'graph/flatbuffer.c',
  'graph/node_call.c',
  'graph/node_name.c',
  'graph/tflite.c',
  'graph/tflite_metadata.c',
  'graph/tflite_operator.c',
  'graph/tflite_tensor.c',
  'graph/view.c',
)

core_library = static_library(
  'qexact-core', core_sources, graph_sources,
  include_directories: core_includes,
  c_args: freestanding_args,
  gnu_symbol_visibility: 'hidden',
)

core_dep = declare_dependency(include_directories: core_includes, link_with: core_library)
