// The matrix tile: each 16-bit code times a strip of 16-bit weights, summed modulo 2^32. A panel's
// head is its biases. The layout is the same for every vector length; short vectors take a panel in
// two strips.
#include "rvv.h"
#include "strips.h"

#define RVV_TILE_PIXELS 4

typedef struct rvv_panel {
    int32_t biases[QX_RVV_CHANNELS];
    int16_t weights[]; // QX_RVV_CHANNELS for each step
} rvv_panel;

// Some adjacent channels of a panel.
typedef struct panel_strip {
    const int32_t *biases;
    const int16_t *weights;
    size_t vl;
} panel_strip;

static inline int16_t slab_code(const char *step, uint32_t pixel_offset)
{
    return *(const int16_t *)(step + pixel_offset);
}

// `pixels` is 1 or RVV_TILE_PIXELS. Vectors have no size, so they can't form an array.
QX_SPECIALIZED void sum_strip(size_t pixels, const qx_matrix_block *block, panel_strip strip,
                              const uint32_t *offsets, int32_t (*sums)[QX_RVV_CHANNELS])
{
    const size_t vl = strip.vl;
    vint32m4_t first = __riscv_vle32_v_i32m4(strip.biases, vl);
    vint32m4_t second = first;
    vint32m4_t third = first;
    vint32m4_t fourth = first;
    for (size_t s = 0; s < block->steps; s++) {
        const char *step = block->slab + block->step_offsets[s];
        const vint16m2_t weights = __riscv_vle16_v_i16m2(strip.weights + s * QX_RVV_CHANNELS, vl);
        first = __riscv_vwmacc(first, slab_code(step, offsets[0]), weights, vl);
        if (pixels > 1) {
            second = __riscv_vwmacc(second, slab_code(step, offsets[1]), weights, vl);
            third = __riscv_vwmacc(third, slab_code(step, offsets[2]), weights, vl);
            fourth = __riscv_vwmacc(fourth, slab_code(step, offsets[3]), weights, vl);
        }
    }
    __riscv_vse32(sums[0], first, vl);
    if (pixels > 1) {
        __riscv_vse32(sums[1], second, vl);
        __riscv_vse32(sums[2], third, vl);
        __riscv_vse32(sums[3], fourth, vl);
    }
}

static void sum_batch(const qx_matrix_block *block, panel_strip strip, const uint32_t *offsets,
                      qx_rvv_batch *batch)
{
    size_t p = 0;
    for (; p + RVV_TILE_PIXELS <= batch->pixels; p += RVV_TILE_PIXELS) {
        sum_strip(RVV_TILE_PIXELS, block, strip, offsets + p, batch->sums + p);
    }
    for (; p < batch->pixels; p++) {
        sum_strip(1, block, strip, offsets + p, batch->sums + p);
    }
}

static void multiply_strips(const qx_matrix_block *block)
{
    const size_t code_bytes = qx_bytes_of(block->matrix->output_type, 1);
    qx_rvv_batch batch;
    batch.output_stride_bytes = block->output_stride_bytes;
    for (size_t c = 0; c < block->channels; c += batch.channels) {
        const size_t lane = c % QX_RVV_CHANNELS;
        const rvv_panel *panel =
            (const rvv_panel *)(block->panel + c / QX_RVV_CHANNELS * block->panel_bytes);
        batch.first_channel = block->first_channel + c;
        batch.channels = qx_strip_length(qx_fewer(block->channels - c, QX_RVV_CHANNELS - lane));
        const panel_strip strip = {panel->biases + lane, panel->weights + lane, batch.channels};
        for (size_t p = 0; p < block->pixels; p += QX_RVV_PIXELS) {
            batch.pixels = qx_fewer(block->pixels - p, QX_RVV_PIXELS);
            batch.output = block->output + p * block->output_stride_bytes + c * code_bytes;
            sum_batch(block, strip, block->pixel_offsets + p, &batch);
            qx_rvv_finish(&block->matrix->finisher, &batch);
        }
    }
}

static void pack_rvv_head(const qx_matrix *matrix, size_t first, size_t count,
                          const int32_t *biases, void *head)
{
    (void)matrix;
    (void)first;
    memcpy(head, biases, count * sizeof *biases);
}

static void fill_rvv_slab(const qx_matrix *matrix, const void *input, size_t count, void *slab)
{
    const qx_type type = matrix->input_type;
    const int32_t offset = matrix->input_offset;
    for (size_t at = 0, vl = 0; at < count; at += vl) {
        vl = qx_strip_length(count - at);
        const vint32m4_t centered = __riscv_vadd(qx_load_strip(type, input, at, vl), offset, vl);
        __riscv_vse16((int16_t *)slab + at, __riscv_vncvt_x(centered, vl), vl);
    }
}

const qx_matrix_tile qx_rvv_tile = {
    .pixels = RVV_TILE_PIXELS,
    .channels = QX_RVV_CHANNELS,
    .step_codes = 1,
    .weight_bytes = 2,
    .head_bytes = sizeof(rvv_panel),
    .format = QX_SLAB_CENTERED,
    .pack_head = pack_rvv_head,
    .fill = fill_rvv_slab,
    .multiply = multiply_strips,
};
