// What the element-wise layers of two operands share.
#ifndef OPS_RELATIVES_BINARY_H
#define OPS_RELATIVES_BINARY_H

#include "generate/layer_families.h"

extern const gen_family gen_binary_families[]; // of add, sub and mul
extern const gen_family gen_sum_families[];    // of add and sub

void gen_sound_binary(gen_builder *b);
void gen_fill_binary(gen_builder *b, gen_style style);

// The family "quotients".
void gen_binary_quotients(gen_builder *b);

// The fault of add and sub.
const char *gen_tiny_output_scale(gen_builder *b);

// The small families of the other layers, from gen_describe_pair.
extern const gen_family gen_pair_families[];
extern const gen_family gen_rescaled_pair_families[];
extern const gen_family gen_unscaled_pair_families[];
void gen_sound_pair(gen_builder *b);

// Two operands and their output, with scales that suit the operation.
void gen_describe_pair(gen_builder *b, qx_type type, qx_shape first, qx_shape second);

// Two shapes that broadcast: in turn the same, a scalar, a row, and any pattern up to rank 4.
void gen_pair_shapes(gen_builder *b, qx_shape shapes[2]);

// Of layers that take i32 or f32. The fill keeps clear of the project's rules, in any type.
extern const gen_family gen_plain_arithmetic_families[];
void gen_fill_plain(gen_builder *b, gen_style style);

#endif
