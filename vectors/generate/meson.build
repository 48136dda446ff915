generate_sources = files(
  'builder.c',
  'combinations.c',
  'edges.c',
  'encodings.c',
  'families.c',
  'fixed_edges.c',
  'float_edges.c',
  'generate.c',
  'layer_data.c',
  'layer_plan.c',
  'like.c',
  'moves.c',
  'order.c',
  'output_scales.c',
  'pooled_data.c',
  'random.c',
  'refusals.c',
  'shapes.c',
  'steering.c',
  'weighted.c',
  'weighted_data.c',
  'windows.c',
)

smoke_ids = custom_target(
  'smoke-ids',
  output: 'smoke_ids.h',
  depfile: 'smoke_ids.d',
  command: [
    python, '-B', files('list_smoke_ids.py'), meson.current_source_dir() / '../golden',
    '@OUTPUT@', '@DEPFILE@',
  ],
)
