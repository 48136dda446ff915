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

// A shape of rank 2, 4, 5 or 6 with one dimension beyond 64 or 256, most often the last. It takes
// GEN_LONG_SHAPES cases to go through them.
#define GEN_LONG_SHAPES 24
#define GEN_LONG_AIM "a long dimension, in ranks up to 6"
qx_shape gen_long_shape(gen_builder *b);

// In two cases of three, puts the zero point of an i8 tensor at an end of the type.
void gen_end_zero_point(gen_builder *b, const qx_tensor *tensor);

#endif
