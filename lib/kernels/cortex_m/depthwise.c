// depthwise_conv2d of i8 with a depth multiplier of 1. Each pixel lists its taps inside the input,
// in scratch, and sums a few channels at a time over that list.
#include "kernels/inner_window.h"
#include "sums.h"

// Returns how many there are.
QX_NOINLINE static size_t list_m_taps(const qx_matrix *matrix, const int8_t *input, size_t pixel,
                                      qx_m_tap *taps)
{
    const qx_slide *along = matrix->shape.window.along;
    const qx_inner_window inner = qx_inner_window_of(&matrix->shape.window, pixel);
    const size_t channels = matrix->shape.channels;
    const size_t column_step = (size_t)along[1].dilation * channels;
    const int8_t *filter = matrix->filter;
    for (size_t row = 0; row < inner.rows; row++) {
        const size_t below = row * (size_t)along[0].dilation * (size_t)along[1].input;
        size_t x = (inner.first_pixel + below) * channels;
        size_t w = (inner.first_tap + row * (size_t)along[1].taps) * channels;
        for (size_t left = inner.columns; left != 0; left--, x += column_step, w += channels) {
            *taps++ = (qx_m_tap){input + x, filter + w};
        }
    }
    return inner.rows * inner.columns;
}

QX_NOINLINE static void sum_m_chunk(const qx_m_plan *plan, const qx_m_tap *taps, size_t tap_count,
                                    size_t first, size_t count, int32_t *sums)
{
    const int32_t *biases = qx_m_biases_from(plan, first);
    const int32_t offset = plan->matrix.input_offset;
    for (size_t i = 0; i < count; i += QX_M_TAP_CHANNELS) {
        const size_t c = qx_m_step_start(i, QX_M_TAP_CHANNELS, count);
        qx_m_sum_taps(taps, tap_count, first + c, offset, biases + c, sums + c);
    }
}

static void run_m_depthwise(const qx_layer_job *job)
{
    const qx_m_plan *plan = job->plan;
    const size_t channels = plan->matrix.shape.channels;
    for (size_t pixel = 0; pixel < plan->matrix.pixels; pixel++) {
        const size_t taps = list_m_taps(&plan->matrix, job->inputs[0], pixel, job->scratch);
        for (size_t i = 0; i < channels; i += QX_M_CHUNK) {
            const size_t first = qx_m_step_start(i, QX_M_TAP_CHANNELS, channels);
            const size_t count = qx_m_chunk_size(first, channels);
            int32_t sums[QX_M_CHUNK];
            if (taps != 0) {
                sum_m_chunk(plan, job->scratch, taps, first, count, sums);
            }
            qx_m_finish_chunk(plan, taps != 0 ? sums : qx_m_biases_from(plan, first), pixel, first,
                              count, job->output);
        }
    }
}

static bool takes_m_depthwise(const qx_matrix *matrix)
{
    return qx_m_takes(matrix, QX_M_TAP_CHANNELS) &&
           matrix->shape.channels == matrix->shape.input_channels;
}

// As a qx_matrix, a depthwise layer's depth is its window's taps.
qx_layer_sizes qx_cortex_m_depthwise_sizes(const qx_context *context, const qx_weighted *layer)
{
    const qx_matrix matrix = qx_outline_matrix(layer);
    if (!takes_m_depthwise(&matrix)) {
        return qx_scalar_depthwise_sizes(context, layer);
    }
    return (qx_layer_sizes){sizeof(qx_m_plan), qx_multiply_sizes(matrix.depth, sizeof(qx_m_tap))};
}

qx_layer_runner *qx_cortex_m_depthwise_prepare(const qx_context *context, const qx_weighted *layer,
                                               void *plan)
{
    qx_matrix matrix = qx_outline_matrix(layer);
    if (!takes_m_depthwise(&matrix)) {
        return qx_scalar_depthwise_prepare(context, layer, plan);
    }
    qx_attach_matrix_data(layer, &matrix);
    qx_m_prepare_plan(&matrix, plan);
    return run_m_depthwise;
}
