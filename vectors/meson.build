vectors_includes = include_directories('include')
line_reader_includes = include_directories('.') # for the runner's readers of recordings
jansson_dep = dependency('jansson', not_found_message: 'On Debian, install libjansson-dev')

# The rooms that run on the host use POSIX.
host_args = ['-D_DEFAULT_SOURCE']

vectors_sources = files(
  'arena.c',
  'case.c',
  'content.c',
  'ending.c',
  'floats.c',
  'generate/activations.c',
  'generate/binary.c',
  'generate/broadcast.c',
  'generate/builder.c',
  'generate/choose_scale.c',
  'generate/codes.c',
  'generate/combinations.c',
  'generate/convolutions.c',
  'generate/curves.c',
  'generate/dequantize.c',
  'generate/encodings.c',
  'generate/fixed_edges.c',
  'generate/float_edges.c',
  'generate/generate.c',
  'generate/layer_data.c',
  'generate/layer_plan.c',
  'generate/layer_refusals.c',
  'generate/like.c',
  'generate/moves.c',
  'generate/multipliers.c',
  'generate/output_scales.c',
  'generate/pooled_data.c',
  'generate/quantize.c',
  'generate/random.c',
  'generate/requantize.c',
  'generate/rescale.c',
  'generate/shapes.c',
  'generate/steering.c',
  'generate/symmetric.c',
  'generate/weighted.c',
  'generate/weighted_data.c',
  'generate/windows.c',
  'json_attrs.c',
  'json_case.c',
  'json_data.c',
  'json_keys.c',
  'json_line.c',
  'json_list.c',
  'json_params.c',
  'json_tensor.c',
  'jsonl_read.c',
  'jsonl_write.c',
  'lines.c',
  'npy.c',
  'npy_header.c',
  'output_file.c',
  'problem.c',
  'reply.c',
  'suggestion.c',
  'tensor_file.c',
  'tensor_name.c',
  'tensor_output.c',
  'tensor_source.c',
  'whole_file.c',
)

subdir('archives')
subdir('text')

vectors_library = static_library(
  'qexact-vectors', vectors_sources, archive_sources, text_sources,
  include_directories: vectors_includes,
  c_args: host_args,
  dependencies: [ref_dep, jansson_dep, archive_deps, dependency('threads')],
)

vectors_dep = declare_dependency(
  include_directories: vectors_includes,
  compile_args: host_args,
  link_with: vectors_library,
  dependencies: ref_dep,
)
