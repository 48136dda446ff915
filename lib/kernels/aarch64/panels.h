// What the weighted layers' kernels share. A panel is one group of output channels. A kernel sums a
// few pixels at a time into a buffer, which one routine finishes for all of them.
#ifndef QX_AARCH64_PANELS_H
#define QX_AARCH64_PANELS_H

#include "kernels/matrix_tile.h"
#include "kernels/walk.h"
#include "rescale.h"

#define QX_TILE_PIXELS 4
#define QX_BUFFERED_PIXELS 64

typedef struct qx_panel_head {
    _Alignas(16) int32_t biases[QX_GROUP];
    int32_t multipliers[QX_GROUP];
    int32_t shifts[QX_GROUP];
    qx_rescale_form form;
} qx_panel_head;

void qx_neon_pack_head(const qx_matrix *matrix, size_t first, size_t count, const int32_t *biases,
                       void *head);

qx_slab_filler qx_neon_fill_centered;
qx_slab_filler qx_neon_fill_signed; // from i8

// The accumulators of some pixels, a group for each, and where the first `channels` of each go.
typedef struct qx_panel_sums {
    const int32_t *sums;
    size_t pixels;
    size_t channels;
    char *output;
    size_t output_stride_bytes;
} qx_panel_sums;

void qx_neon_finish(const qx_finisher *finisher, const qx_panel_head *head,
                    const qx_panel_sums *batch);

// Adds all steps of `pixels` pixels, 1 or QX_TILE_PIXELS, to their sums. `body` is what follows the
// panel's head, and each window is where a pixel's first step reads.
typedef void qx_tile_summer(size_t pixels, const qx_matrix_block *block, const void *body,
                            const char *const *windows, int32x4_t sums[][4]);

QX_SPECIALIZED void qx_sum_tile(qx_tile_summer *summer, size_t pixels, const qx_matrix_block *block,
                                const qx_panel_head *head, const uint32_t *offsets, int32_t *buffer)
{
    const char *windows[QX_TILE_PIXELS];
    int32x4_t sums[QX_TILE_PIXELS][4];
    QX_UNROLLED
    for (size_t p = 0; p < pixels; p++) {
        windows[p] = block->slab + offsets[p];
        QX_UNROLLED
        for (size_t v = 0; v < 4; v++) {
            sums[p][v] = vld1q_s32(head->biases + 4 * v);
        }
    }
    summer(pixels, block, head + 1, windows, sums);
    QX_UNROLLED
    for (size_t p = 0; p < pixels; p++) {
        QX_UNROLLED
        for (size_t v = 0; v < 4; v++) {
            vst1q_s32(buffer + QX_GROUP * p + 4 * v, sums[p][v]);
        }
    }
}

QX_SPECIALIZED void qx_multiply_panels(qx_tile_summer *summer, const qx_matrix_block *block)
{
    const size_t code_bytes = qx_bytes_of(block->matrix->output_type, 1);
    const char *panel = block->panel;
    int32_t buffer[QX_BUFFERED_PIXELS * QX_GROUP];
    for (size_t c = 0; c < block->channels; c += QX_GROUP, panel += block->panel_bytes) {
        const qx_panel_head *head = (const qx_panel_head *)panel;
        for (size_t first = 0; first < block->pixels; first += QX_BUFFERED_PIXELS) {
            const uint32_t *offsets = block->pixel_offsets + first;
            const size_t pixels = qx_fewer(block->pixels - first, QX_BUFFERED_PIXELS);
            size_t p = 0;
            for (; p + QX_TILE_PIXELS <= pixels; p += QX_TILE_PIXELS) {
                qx_sum_tile(summer, QX_TILE_PIXELS, block, head, offsets + p,
                            buffer + QX_GROUP * p);
            }
            for (; p < pixels; p++) {
                qx_sum_tile(summer, 1, block, head, offsets + p, buffer + QX_GROUP * p);
            }
            const qx_panel_sums batch = {buffer, pixels, qx_fewer(block->channels - c, QX_GROUP),
                                         block->output + first * block->output_stride_bytes +
                                             c * code_bytes,
                                         block->output_stride_bytes};
            qx_neon_finish(&block->matrix->finisher, head, &batch);
        }
    }
}

#endif
