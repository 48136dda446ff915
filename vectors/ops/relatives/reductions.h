// What the cases of the pools and reductions share.
#ifndef RELATIVES_REDUCTIONS_H
#define RELATIVES_REDUCTIONS_H

#include "generate/layer_families.h"

// Adds the tensors and axes of a call that reduces the dimensions whose bits are set.
void gen_describe_reduction(gen_builder *b, qx_type type, qx_shape shape, size_t reduced);

// A `describe` that reduces some dimensions, but none of size 0.
void gen_describe_any_reduction(gen_builder *b, qx_type type, qx_shape shape);

// The `fill` of the layers that compare, and of sum.
void gen_fill_extremes(gen_builder *b, gen_style style);
void gen_fill_sum(gen_builder *b, gen_style style);

// A fault for a call from gen_describe_any_reduction.
const char *gen_reduce_nothing(gen_builder *b);

// Families, which go through all of the operation's types.
void gen_reduced_axes(gen_builder *b);
void gen_scattered_axes(gen_builder *b);
void gen_reduced_maps(gen_builder *b);

// Reduces every pair of some special floats; `with_nan` adds NaN and the second infinity.
void gen_build_float_pairs(gen_builder *b, bool with_nan);

extern const gen_family gen_extreme_families[];
extern const gen_family gen_search_families[];
extern const gen_family gen_unsigned_pool_families[];

#endif
