// The families that several layers share, as tables and one by one, and what their own are made of.
#ifndef GENERATE_LAYER_FAMILIES_H
#define GENERATE_LAYER_FAMILIES_H

#include "layer_plan.h"

// Calls the operation's `describe`, with the shape brought to a rank that it takes.
void gen_describe(gen_builder *b, qx_type type, qx_shape shape);

// A `describe`: the operation's inputs and one output, all of that type and shape. Their scales and
// zero points keep to its gen_scale_rule, but it leaves fixed ones for the caller to set.
void gen_describe_elementwise(gen_builder *b, qx_type type, qx_shape shape);

// Adds an input or an output with the type and quantization of the first input.
void gen_add_like_input(gen_builder *b, qx_shape shape, bool output);

// The operation's small sound call, filled.
void gen_build_sound(gen_builder *b);

// Of weighted and pooling layers.
extern const gen_family gen_weighted_families[];
extern const gen_family gen_weighted_shape_families[];
extern const gen_family gen_convolution_families[];
extern const gen_family gen_scattering_families[];
extern const gen_family gen_pool_families[];
extern const gen_family gen_explicit_padding_families[];
extern const gen_family gen_network_filter_families[];
extern const gen_family gen_network_dense_families[];
extern const gen_family gen_network_pool_families[];
extern const gen_family gen_dense_path_families[];
extern const gen_family gen_convolution_path_families[];
extern const gen_family gen_depthwise_path_families[];
extern const gen_family gen_pool_path_families[];
void gen_weighted_types(gen_builder *b);
void gen_deep_sums(gen_builder *b);
void gen_input_depths(gen_builder *b);
void gen_odd_combinations(gen_builder *b);
void gen_long_pairs(gen_builder *b);
void gen_many_channels(gen_builder *b);

// Pins a square window without dilation, if the operation has a window.
void gen_set_window(gen_builder *b, gen_plan *plan, size_t taps, int32_t stride);

// Of layers that only move data.
extern const gen_family gen_move_families[];
void gen_move_combinations(gen_builder *b);
void gen_move_images(gen_builder *b);
void gen_move_ranks(gen_builder *b);
void gen_move_tails(gen_builder *b);
void gen_move_other_types(gen_builder *b); // than i8 and i16
void gen_sound_move(gen_builder *b);
void gen_finish_move(gen_builder *b, qx_shape output, const char *aim);
void gen_build_move(gen_builder *b, qx_type type, qx_shape shape, const char *aim);

// Of layers that rescale: results beyond 16 bits, and left shifts beyond 32.
void gen_clamped_results(gen_builder *b);
void gen_saturated_shift(gen_builder *b);

// Builds a case whose output scale shows a mistake that has a multiplier go through f32.
void gen_catch_in_last_bits(gen_builder *b, const char *mistake_name);

// Raises one of the call's scales by at most so many places of an f32, to just before or just after
// a change in the outputs.
void gen_bisect_scale(gen_builder *b, float *scale, uint32_t places, bool after);

// The same, for a change in the first `count` outputs.
void gen_bisect_scale_for(gen_builder *b, size_t count, float *scale, uint32_t places, bool after);

#endif
