// Shapes on which a wrong stride, loop bound or tail shows.
#ifndef GENERATE_SHAPES_H
#define GENERATE_SHAPES_H

#include "builder.h"

#define GEN_PER_TENSOR (-1)

// Cases that it takes gen_axis_turn and gen_tail_turn to go through all their choices.
#define GEN_AXES 37
#define GEN_TAILS 135

// A shape and its quantized axis.
typedef struct gen_frame {
    qx_shape shape;
    int32_t axis; // or GEN_PER_TENSOR
} gen_frame;

// Rank 1, per tensor.
gen_frame gen_row(size_t length);

// A row long enough for a vector loop's body and its tail.
gen_frame gen_body_and_tail(gen_random *random);

// Unequal primes, padded with ones above rank 4 to stay within 420 elements. The axis is never 1.
gen_frame gen_primes(gen_random *random, size_t rank, int32_t axis);

// Rank 2 or 3, on any axis.
gen_frame gen_any_axis(gen_random *random);

// The scalar, and every axis of ranks 1 to 8.
gen_frame gen_axis_turn(gen_builder *b);

// [outer, channels, inner], with channels and inner around the widths of vectors and of a byte.
gen_frame gen_channels_turn(gen_builder *b);

// Per channel, with more channels, rows or elements than a kernel's tile of 1,024 or 4,096 holds.
#define GEN_LARGE_FRAMES 5
gen_frame gen_large_turn(gen_builder *b);

// Beyond 64 and 256, and one short of a whole vector.
#define GEN_LONG 79
#define GEN_LONGER 271

// Of rank 2, 4, 5 or 6, with one dimension that long, most often the last.
#define GEN_LONG_SHAPES 24
#define GEN_LONG_AIM "a long dimension, in ranks up to 6"
qx_shape gen_long_shape(gen_builder *b);

// A feature map of batch 1: an image, a row, a column or a pixel, with a usual count of channels.
#define GEN_FEATURE_MAPS ((size_t)20)
qx_shape gen_feature_map_turn(gen_builder *b);

// No elements: a 0 before, on or after the axis.
gen_frame gen_empty_turn(gen_builder *b);

// Rows of every length from 0 to 130, then a few long ones.
gen_frame gen_tail_turn(gen_builder *b);

// Dimensions from 2 up that differ where they can, with at most about `elements` in all.
qx_shape gen_small_shape(gen_builder *b, size_t rank, size_t elements);

// Two shapes that broadcast to `whole`. By its digit of `pattern` in base 3, each dimension is
// whole in both, or 1 in the first, or 1 in the second.
void gen_split_shape(qx_shape whole, size_t pattern, qx_shape shapes[2]);

// Such as "axis 1 of [2, 5, 3]".
const char *gen_frame_text(gen_builder *b, gen_frame frame);

#endif
