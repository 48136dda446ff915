// Counting elements and comparing shapes, without overflow.
//
// Every function here that returns a status gives QX_ERROR_ARGUMENT for a null pointer and
// QX_ERROR_SHAPE for a rank above QX_MAX_RANK.
#ifndef QEXACT_SHAPE_H
#define QEXACT_SHAPE_H

#include "types.h"

// A tensor seen from its quantized axis: element i is in channel (i / inner) % channels.
// A tensor with one scale is {1, 1, count}.
typedef struct qx_layout {
    size_t outer;
    size_t channels;
    size_t inner;
} qx_layout;

// The product of the dimensions: 1 for rank 0, and 0 if any is 0. QX_ERROR_OVERFLOW if it exceeds
// PTRDIFF_MAX.
QX_API qx_status qx_element_count(const qx_shape *shape, size_t *count);

// The bytes that a tensor's data takes. QX_ERROR_TYPE; QX_ERROR_OVERFLOW beyond PTRDIFF_MAX.
QX_API qx_status qx_byte_count(qx_type type, const qx_shape *shape, size_t *bytes);

// Whether rank and dimensions are equal. False for a null pointer or a rank above QX_MAX_RANK.
QX_API bool qx_same_shape(const qx_shape *a, const qx_shape *b);

// The shape that two operands broadcast to; `result` may be one of them. QX_ERROR_SHAPE if a pair
// of dimensions differs and neither is 1.
QX_API qx_status qx_broadcast_shape(const qx_shape *a, const qx_shape *b, qx_shape *result);

// The layout of a shape around `axis`; outer and inner are 0 if it has no elements.
// QX_ERROR_AXIS outside 0..rank-1; QX_ERROR_OVERFLOW.
QX_API qx_status qx_layout_of_axis(const qx_shape *shape, int32_t axis, qx_layout *layout);

// The layout of `count` elements cut into `channels` contiguous blocks. QX_ERROR_SHAPE if they
// leave a remainder.
QX_API qx_status qx_layout_of_blocks(size_t count, size_t channels, qx_layout *layout);

#endif
