// fully_connected and conv2d of i8: each pixel's window, as one run of codes, by the weights where
// they lie.
#include "kernels/inner_window.h"
#include "sums.h"

#define DOT_CHANNELS 4

static void fill_m_patch(int8_t *patch, int32_t code, size_t count)
{
    const uint32_t word = (uint8_t)code * UINT32_C(0x01010101);
    for (size_t at = 0; at < count; at += sizeof word) {
        QX_COPY_FIXED(patch + at, &word, sizeof word);
    }
}

// Copies a pixel's window to `patch`, with the zero point for padding.
QX_NOINLINE static void gather_m_patch(const qx_matrix *matrix, const int8_t *input, size_t pixel,
                                       int8_t *patch)
{
    const qx_slide *along = matrix->shape.window.along;
    const qx_inner_window inner = qx_inner_window_of(&matrix->shape.window, pixel);
    const size_t depth = matrix->shape.input_channels;
    if (inner.rows * inner.columns * depth != matrix->depth) {
        fill_m_patch(patch, -matrix->input_offset, matrix->depth);
    }
    const bool adjacent = along[1].dilation == 1;
    const size_t run_bytes = adjacent ? inner.columns * depth : depth;
    const size_t input_step = (size_t)along[0].dilation * (size_t)along[1].input * depth;
    const size_t patch_step = (size_t)along[1].taps * depth;
    for (size_t run = 0; run < (adjacent ? 1 : inner.columns); run++) {
        size_t from = (inner.first_pixel + run * (size_t)along[1].dilation) * depth;
        size_t to = (inner.first_tap + run) * depth;
        for (size_t row = 0; row < inner.rows; row++, from += input_step, to += patch_step) {
            qx_m_copy(patch + to, input + from, run_bytes);
        }
    }
}

QX_NOINLINE static void dot_m_rows(const qx_m_plan *plan, const int8_t *codes, size_t first,
                                   size_t rows, int32_t *sums)
{
    const size_t depth = plan->matrix.depth;
    qx_m_dot_rows(codes, (const int8_t *)plan->matrix.filter + first * depth, depth,
                  plan->matrix.input_offset, qx_m_biases_from(plan, first), sums, rows);
}

static void run_m_matrix(const qx_layer_job *job)
{
    const qx_m_plan *plan = job->plan;
    const qx_matrix *matrix = &plan->matrix;
    const size_t channels = matrix->shape.channels;
    const bool pointwise = qx_matrix_is_pointwise(matrix);
    const int8_t *input = job->inputs[0];
    for (size_t pixel = 0; pixel < matrix->pixels; pixel++) {
        if (!pointwise) {
            gather_m_patch(matrix, input, pixel, job->scratch);
        }
        const int8_t *codes = pointwise ? input + pixel * matrix->depth : job->scratch;
        for (size_t i = 0; i < channels; i += QX_M_CHUNK) {
            const size_t first = qx_m_step_start(i, DOT_CHANNELS, channels);
            const size_t count = qx_m_chunk_size(first, channels);
            int32_t sums[QX_M_CHUNK];
            dot_m_rows(plan, codes, first, count - count % DOT_CHANNELS, sums);
            if (count % DOT_CHANNELS != 0) {
                const size_t last = count - DOT_CHANNELS;
                dot_m_rows(plan, codes, first + last, DOT_CHANNELS, sums + last);
            }
            qx_m_finish_chunk(plan, sums, pixel, first, count, job->output);
        }
    }
}

qx_layer_sizes qx_cortex_m_matrix_sizes(const qx_context *context, const qx_matrix *matrix)
{
    (void)context;
    if (!qx_m_takes(matrix, DOT_CHANNELS)) {
        return (qx_layer_sizes){0};
    }
    const size_t patch_bytes = qx_round_size_up(matrix->depth, sizeof(uint32_t));
    const size_t folded_biases = QX_M_DOT_ADDS_OFFSET ? 0 : matrix->shape.channels;
    return (qx_layer_sizes){sizeof(qx_m_plan) + folded_biases * sizeof(int32_t),
                            qx_matrix_is_pointwise(matrix) ? 0 : patch_bytes};
}

// Gives the plan biases of its own, after it, that include the input's offset times the weights.
static void fold_m_offset(qx_m_plan *plan)
{
    qx_matrix *matrix = &plan->matrix;
    uint32_t *folded = (uint32_t *)(plan + 1);
    const int8_t *weight = matrix->filter;
    for (size_t c = 0; c < matrix->shape.channels; c++) {
        uint32_t sum = 0;
        for (size_t k = 0; k < matrix->depth; k++) {
            sum += (uint32_t)*weight++;
        }
        folded[c] = (uint32_t)*qx_m_biases_from(plan, c) + sum * (uint32_t)matrix->input_offset;
    }
    matrix->bias = folded;
}

qx_layer_runner *qx_cortex_m_matrix_prepare(const qx_matrix *matrix, void *plan)
{
    qx_m_prepare_plan(matrix, plan);
    if (!QX_M_DOT_ADDS_OFFSET) {
        fold_m_offset(plan);
    }
    return run_m_matrix;
}
