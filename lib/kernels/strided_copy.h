// A copy of runs of bytes, whose places in the source and the destination follow strides. Strides
// and steps count modulo SIZE_MAX + 1, so they may be negative; the source's may be 0.
#ifndef QX_KERNELS_STRIDED_COPY_H
#define QX_KERNELS_STRIDED_COPY_H

#include <qexact/context.h>

#include "walk.h"

// It is built from the innermost dimension outwards. Each pair is the source's, then the
// destination's.
typedef struct qx_copy {
    size_t run_bytes; // 0 if there is nothing to copy
    size_t offsets[2];
    size_t pitches[2]; // the bytes in one index of the next dimension
    qx_walk runs;
} qx_copy;

// The indices that a copy visits in one dimension of a tensor.
typedef struct qx_track {
    size_t length; // of the dimension
    size_t start;
    size_t step;
} qx_track;

static inline qx_track qx_track_from(size_t length, size_t start)
{
    return (qx_track){length, start, 1};
}

// Starts it as the copy of one element.
void qx_copy_begin(qx_copy *copy, size_t element_bytes);

// Each adds an outer dimension: by its strides in bytes, or as the next one of both tensors. Beyond
// those that lengthen the run, there is room for QX_MAX_RANK.
void qx_copy_wrap(qx_copy *copy, size_t count, size_t from_stride, size_t to_stride);
void qx_copy_along(qx_copy *copy, size_t count, qx_track from, qx_track to);

// `from` and `to` may be one buffer, if no byte is both read and written.
void qx_copy_run(const qx_context *context, const qx_copy *copy, const void *from, void *to);

#endif
