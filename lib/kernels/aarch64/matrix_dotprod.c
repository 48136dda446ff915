// The matrix tile for the dot-product extension: SDOT adds four products of bytes to each lane.
#include "neon.h"
#include "panels.h"

QX_SPECIALIZED void sum_dots(size_t pixels, const qx_matrix_block *block, const void *body,
                             const char *const *windows, int32x4_t sums[][4])
{
    const int8_t *weights = body;
    const uint32_t *step = block->step_offsets;
    const uint32_t *end = step + block->steps;
    do {
        QX_UNROLLED
        for (size_t p = 0; p < pixels; p++) {
            const int8x8_t codes = vld1_s8((const int8_t *)windows[p] + *step);
            QX_UNROLLED
            for (size_t v = 0; v < 4; v++) {
                sums[p][v] = vdotq_lane_s32(sums[p][v], vld1q_s8(weights + 16 * v), codes, 0);
            }
        }
        weights += 4 * QX_GROUP;
    } while (++step != end);
}

static void multiply_dots(const qx_matrix_block *block)
{
    qx_multiply_panels(sum_dots, block);
}

const qx_matrix_tile qx_neon_dotprod_tile = {
    .pixels = QX_TILE_PIXELS,
    .channels = QX_GROUP,
    .step_codes = 4,
    .weight_bytes = 1,
    .head_bytes = sizeof(qx_panel_head),
    .format = QX_SLAB_SIGNED,
    .pack_head = qx_neon_pack_head,
    .fill = qx_neon_fill_signed,
    .multiply = multiply_dots,
};
