// How a convolution's output is cut into blocks, and where each block's input lies in its slab.
#ifndef QX_KERNELS_MATRIX_SLAB_H
#define QX_KERNELS_MATRIX_SLAB_H

#include "matrix_tile.h"

// The height or the width. A slab holds either every position that a block's windows span, or,
// where that is less (`gathers`), the taps of one window after those of the other.
typedef struct qx_slab_axis {
    size_t input; // sizes
    size_t output;
    size_t taps;
    size_t stride;
    size_t dilation;
    size_t padding; // in front
    size_t block;   // outputs
    size_t blocks;
    bool gathers;
} qx_slab_axis;

// A block is whole rows of one image, or a part of one row, so its outputs are adjacent.
typedef struct qx_slab_layout {
    qx_slab_axis down;
    qx_slab_axis across;
    size_t images;
    size_t code_bytes;
    size_t pixel_bytes;
    size_t row_bytes;
    size_t bytes;     // with the slack, and aligned; SIZE_MAX if it overflows
    size_t run_codes; // that are adjacent both in the filter and in the slab
    size_t runs;      // in a window
} qx_slab_layout;

typedef struct qx_block_pixels {
    size_t first; // counted over the whole output
    size_t count;
} qx_block_pixels;

// For a layer whose depth isn't 0.
qx_slab_layout qx_lay_out_slab(const qx_matrix *matrix, const qx_matrix_tile *tile);

static inline size_t qx_count_blocks(const qx_slab_layout *layout)
{
    return layout->images * layout->down.blocks * layout->across.blocks;
}

// In bytes: where the window of a block's pixel starts, and from there, one of its runs.
size_t qx_slab_pixel_offset(const qx_slab_layout *layout, size_t pixel);
size_t qx_slab_run_offset(const qx_slab_layout *layout, size_t run);

// What the slab holds for the input's zero point.
int32_t qx_slab_zero(const qx_matrix *matrix, qx_slab_format format);

qx_block_pixels qx_fill_slab(const qx_matrix *matrix, const qx_matrix_tile *tile,
                             const qx_slab_layout *layout, const void *input, size_t block,
                             char *slab);

#endif
