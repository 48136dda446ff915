// What the tables of layer families share.
#ifndef GENERATE_LAYER_FAMILIES_H
#define GENERATE_LAYER_FAMILIES_H

#include "families.h"
#include "layer_plan.h"

// The same row for an operation and the next one, or the next two.
// clang-format off
#define GEN_TWO_OPS(first, ...) {first, __VA_ARGS__}, {(qx_op)((first) + 1), __VA_ARGS__}
#define GEN_THREE_OPS(first, ...) GEN_TWO_OPS(first, __VA_ARGS__), {(qx_op)((first) + 2), __VA_ARGS__}
// clang-format on

// Each builds a small sound call of its operations, for a refusal to spoil.
void gen_sound_binary(gen_builder *b);
void gen_sound_mean(gen_builder *b);
void gen_sound_curve(gen_builder *b);
void gen_sound_move(gen_builder *b);

// Dimensions from 2 up that differ where they can, with at most about `elements` in all.
qx_shape gen_small_shape(gen_builder *b, size_t rank, size_t elements);

// Raises one of the call's scales by at most so many places of an f32, to just before or just after
// a change in the outputs.
void gen_bisect_scale(gen_builder *b, float *scale, uint32_t places, bool after);

// The same, for a change in the first `count` outputs.
void gen_bisect_scale_for(gen_builder *b, size_t count, float *scale, uint32_t places, bool after);

#endif
