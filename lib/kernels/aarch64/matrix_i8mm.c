// The matrix tile for the i8mm extension: SMMLA multiplies eight codes of two pixels by the weights
// of two channels, and adds the results to a vector that holds 2 x 2 sums, pixel by pixel.
#include "neon.h"
#include "panels.h"

QX_SPECIALIZED int32x4_t join_halves(bool high, int32x4_t first, int32x4_t second)
{
    const int64x2_t a = vreinterpretq_s64_s32(first);
    const int64x2_t b = vreinterpretq_s64_s32(second);
    return vreinterpretq_s32_s64(high ? vzip2q_s64(a, b) : vzip1q_s64(a, b));
}

// A single pixel is paired with itself.
QX_SPECIALIZED void sum_squares(size_t pixels, const qx_matrix_block *block, const void *body,
                                const char *const *windows, int32x4_t sums[][4])
{
    const size_t other = pixels > 1 ? 1 : 0;
    int32x4_t squares[QX_TILE_PIXELS / 2][8];
    QX_UNROLLED
    for (size_t p = 0; p < pixels; p += 2) {
        QX_UNROLLED
        for (size_t s = 0; s < 8; s++) {
            squares[p / 2][s] = join_halves(s % 2 != 0, sums[p][s / 2], sums[p + other][s / 2]);
        }
    }
    const int8_t *weights = body;
    const uint32_t *step = block->step_offsets;
    const uint32_t *end = step + block->steps;
    do {
        QX_UNROLLED
        for (size_t p = 0; p < pixels; p += 2) {
            const int8x16_t codes =
                vcombine_s8(vld1_s8((const int8_t *)windows[p] + *step),
                            vld1_s8((const int8_t *)windows[p + other] + *step));
            QX_UNROLLED
            for (size_t s = 0; s < 8; s++) {
                squares[p / 2][s] =
                    vmmlaq_s32(squares[p / 2][s], codes, vld1q_s8(weights + 16 * s));
            }
        }
        weights += 8 * QX_GROUP;
    } while (++step != end);
    QX_UNROLLED
    for (size_t p = 0; p < pixels; p++) {
        QX_UNROLLED
        for (size_t v = 0; v < 4; v++) {
            sums[p][v] = join_halves(p % 2 != 0, squares[p / 2][2 * v], squares[p / 2][2 * v + 1]);
        }
    }
}

static void multiply_squares(const qx_matrix_block *block)
{
    qx_multiply_panels(sum_squares, block);
}

const qx_matrix_tile qx_neon_i8mm_tile = {
    .pixels = QX_TILE_PIXELS,
    .channels = QX_GROUP,
    .step_codes = 8,
    .weight_bytes = 1,
    .head_bytes = sizeof(qx_panel_head),
    .format = QX_SLAB_SIGNED,
    .pack_head = qx_neon_pack_head,
    .fill = qx_neon_fill_signed,
    .multiply = multiply_squares,
};
