// What the cases of the layers that slice, repeat or regroup elements share.
#ifndef OPS_RELATIVES_COPIES_H
#define OPS_RELATIVES_COPIES_H

#include "core/moves.h"
#include "generate/layer_families.h"

// For an operation that has `describe`. No arithmetic depends on the type, so these take the place
// of the shared families that repeat every size in every type.
extern const gen_family gen_copy_families[];

// For one that has indices.
extern const gen_family gen_index_families[];

// Sets the attribute, which counts from the back one time in three.
void gen_set_axis(gen_builder *b, size_t axis, size_t rank);

// Adds the next input as a list of indices, of any type that it may have. The operation's `fill`
// gives it values.
void gen_add_indices(gen_builder *b, size_t length);

// Does nothing to the indices that a given call has: a model's constants stay.
void gen_put_index(gen_builder *b, size_t input, size_t element, int64_t index);

// A bit for each of up to `most` dimensions; at least one, unless the rank is 0.
uint32_t gen_some_dims(gen_builder *b, size_t rank, size_t most);

// The shape with one more dimension, which stands at `axis`.
qx_shape gen_with_dimension(qx_shape shape, size_t axis, size_t length);

// Fills a described call, and explains it.
void gen_finish_copy(gen_builder *b, const char *aim);

// Adds an input and its padded output. Returns the paddings, which are at most the lengths less
// `edge`.
qx_list gen_describe_padded(gen_builder *b, qx_type type, qx_shape shape, size_t edge);

// Those of space_to_depth and depth_to_space, and of space_to_batch_nd and batch_to_space_nd.
void gen_describe_depth_blocks(gen_builder *b, qx_type type, qx_shape shape);
void gen_describe_batch_blocks(gen_builder *b, qx_type type, qx_shape shape);
const char *gen_no_block(gen_builder *b);

#endif
