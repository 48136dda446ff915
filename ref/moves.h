// What the layers that only move elements share. Each gives the source of an output's element.
#ifndef REF_MOVES_H
#define REF_MOVES_H

#include "core/moves.h"
#include "layer.h"

// A position in each dimension.
typedef struct ref_place {
    size_t at[QX_MAX_RANK];
} ref_place;

// Of element i of the output that is being computed.
ref_place ref_output_place(const evaluation *e, size_t i);

// The code there, which is the source of element i.
int64_t ref_moved(const evaluation *e, size_t i, const qx_tensor *input, ref_place source);

// The `prepare` of a layer whose indices must be as `fit` says. An empty output reads no index.
qx_status ref_prepare_indexed(evaluation *e, bool (*fit)(const evaluation *e));

// The `element` of a layer whose output is its input's elements in their order.
int64_t ref_same_element(const evaluation *e, size_t i);

// The source of element i of a prepared strided_slice.
ref_place ref_sliced_from(const evaluation *e, size_t i);

// Whether the input is at this place of a padded output, and if so where.
bool ref_unpad(const evaluation *e, ref_place *place);

// Whether inputs 1 and 2, a block's shape and the margins, turn images of the shape `whole` into
// those of `batched`.
bool ref_blocks_fit(const evaluation *e, const qx_shape *whole, const qx_shape *batched);

#endif
