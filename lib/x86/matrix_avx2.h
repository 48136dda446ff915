// What the AVX2 matrix tiles share. A micro-kernel leaves a band of accumulators on the stack, and
// a loop that is specialized for the panel's form finishes them.
#ifndef QX_X86_MATRIX_AVX2_H
#define QX_X86_MATRIX_AVX2_H

#include "../layers/matrix_tile.h"
#include "finish_lanes.h"

// Finishes four 64-bit sums as ((limited(sum + bias) * multiplier + rounding) >> shift).
typedef struct qx_avx2_wide_channels {
    int64_t biases[4];
    int64_t multipliers[4];
    int64_t roundings[4];
    int64_t shifts[4];
} qx_avx2_wide_channels;

// A panel's head has one of these for each eight channels.
typedef struct qx_avx2_channels {
    _Alignas(32) int32_t biases[8];
    union {
        int32_t finish[QX_FINISH_WORDS(8)];
        qx_avx2_wide_channels wide[2];
    };
    qx_finish_form form; // of the whole panel, in its first eight
} qx_avx2_channels;

// The accumulators of adjacent pixels in one panel, as sums[pixel][vectors][8]. They are readable
// up to a multiple of four vectors.
typedef struct qx_avx2_band {
    const int32_t *sums;
    const qx_avx2_channels *head;
    size_t vectors; // 1, 2 or 4
    size_t pixels;
    size_t channels; // to store
    char *output;
    size_t output_stride_bytes;
} qx_avx2_band;

void qx_avx2_pack_matrix_head(const qx_matrix *matrix, size_t first, size_t count,
                              const int32_t *biases, void *head);

void qx_avx2_finish_band(const qx_finisher *finisher, const qx_avx2_band *band);

// For 64-bit accumulators, with totals[pixel][16] in place of the band's sums.
void qx_avx2_finish_wide_band(const qx_finisher *finisher, const qx_avx2_band *band,
                              const int64_t *totals);

// For a pointwise i8 layer of at most so many pixels.
#define QX_AVX2_MOST_ROW_PIXELS 3
extern const qx_matrix_tile qx_avx2_row_tile;

// For a pointwise layer of 8-bit codes whose depth is a multiple of 4.
extern const qx_matrix_tile qx_avx2_paired_tile;

qx_slab_filler qx_avx2_fill_centered_slab;

#endif
