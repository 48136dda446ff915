// The kernels of the layers that only move elements.
#ifndef QX_KERNELS_MOVES_H
#define QX_KERNELS_MOVES_H

#include "walk.h"

// Element (row, column) of the input becomes element (column, row) of the output.
typedef struct qx_flip {
    size_t element_bytes;
    size_t rows;
    size_t columns;
    size_t input_row_bytes;
    size_t output_row_bytes;
} qx_flip;

typedef void qx_flip_kernel(const qx_flip *flip, const char *input, char *output);

typedef struct qx_move_kernels {
    qx_flip_kernel *flip;
} qx_move_kernels;

qx_flip_kernel qx_scalar_flip;

#endif
