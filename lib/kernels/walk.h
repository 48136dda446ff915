// Visits the positions of a tensor in order, and follows them in up to two strided buffers.
#ifndef QX_KERNELS_WALK_H
#define QX_KERNELS_WALK_H

#include <qexact/types.h>

typedef struct qx_walk_dim {
    size_t size;
    size_t strides[2]; // in bytes
} qx_walk_dim;

// Innermost first. All zero is a walk of one position.
typedef struct qx_walk {
    size_t rank;
    qx_walk_dim dims[QX_MAX_RANK];
} qx_walk;

typedef struct qx_walk_cursor {
    size_t offsets[2];
    size_t indices[QX_MAX_RANK];
} qx_walk_cursor;

// Adds an outer dimension. One of size 1 is dropped, and one that continues the last in both
// buffers is merged with it.
void qx_walk_wrap(qx_walk *walk, qx_walk_dim dim);

// Removes a dimension, for a kernel to loop over. Past the rank there are ones of size 1.
qx_walk_dim qx_walk_take(qx_walk *walk, size_t index);

size_t qx_walk_positions(const qx_walk *walk);

void qx_walk_seek(const qx_walk *walk, size_t position, qx_walk_cursor *cursor);

// Moves on by `steps`, which reach no further than the end of the innermost dimension.
static inline void qx_walk_advance(const qx_walk *walk, size_t steps, qx_walk_cursor *cursor)
{
    for (size_t d = 0; d < walk->rank; d++, steps = 1) {
        const qx_walk_dim *dim = &walk->dims[d];
        const bool wraps = cursor->indices[d] + steps == dim->size;
        const size_t change = wraps ? steps - dim->size : steps; // modulo SIZE_MAX + 1
        cursor->indices[d] += change;
        cursor->offsets[0] += change * dim->strides[0];
        cursor->offsets[1] += change * dim->strides[1];
        if (!wraps) {
            return;
        }
    }
}

// The steps from the cursor to the end of the innermost dimension.
static inline size_t qx_walk_steps_left(const qx_walk *walk, const qx_walk_cursor *cursor)
{
    return walk->rank != 0 ? walk->dims[0].size - cursor->indices[0] : 1;
}

static inline size_t qx_fewer(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Fills `bytes` bytes with copies of a pattern, of which the last may be cut short.
void qx_repeat_pattern(void *to, size_t bytes, const void *pattern, size_t pattern_bytes);

#endif
