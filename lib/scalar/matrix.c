// The portable kernel of fully_connected and conv2d.
#include "../layers/matrix.h"

#include "../inlining.h"
#include "../parallel.h"

#define LEAST_PRODUCTS_A_THREAD ((size_t)1 << 16)
// So many products of an i16 and an i8 fit 32 bits.
#define PRODUCTS_IN_32_BITS 256

// The taps of a window that lie inside the input.
typedef struct inner_taps {
    size_t first;
    size_t count;
    size_t position; // of the first, in the input
} inner_taps;

static inner_taps inner_taps_of(const qx_slide *slide, size_t output)
{
    int32_t position = (int32_t)output * slide->stride - slide->padding / 2;
    int32_t first = 0;
    int32_t end = slide->taps;
    while (end > 0 && position + (end - 1) * slide->dilation >= slide->input) {
        end--;
    }
    while (first < end && position + first * slide->dilation < 0) {
        first++;
    }
    position = first < end ? position + first * slide->dilation : 0;
    return (inner_taps){(size_t)first, (size_t)(end - first), (size_t)position};
}

// Sums modulo 2^32 over `count` codes from index `x` and weights from index `w`.
QX_SPECIALIZED uint32_t dot_as(qx_type input_type, qx_type filter_type, const qx_matrix *matrix,
                               const void *input, size_t x, size_t w, size_t count)
{
    const int32_t input_offset = input_type == QX_I16 ? 0 : matrix->input_offset;
    const int32_t filter_offset = filter_type == QX_U8 ? matrix->filter_offset : 0;
    const void *filter = matrix->filter;
    uint32_t sum = 0;
    for (size_t k = 0; k < count; k++) {
        const int32_t code = input_type == QX_I16 ? ((const int16_t *)input)[x + k]
                                                  : qx_weight_at(input_type, input, x + k);
        const int32_t weight = qx_weight_at(filter_type, filter, w + k) + filter_offset;
        sum += (uint32_t)((code + input_offset) * weight);
    }
    return sum;
}

// A loop of its own even in a build for size: most models spend their time here.
static uint32_t dot_of_i8(const int8_t *codes, int32_t offset, const int8_t *weights, size_t count)
{
    uint32_t sum = 0;
    while (count-- != 0) {
        sum += (uint32_t)((codes[count] + offset) * weights[count]);
    }
    return sum;
}

// Exact with 64-bit accumulators, and otherwise right modulo 2^32.
static int64_t dot_of_run(const qx_matrix *matrix, const void *input, size_t x, size_t w,
                          size_t count)
{
    if (matrix->filter_type == QX_I4) {
        return dot_as(QX_I8, QX_I4, matrix, input, x, w, count);
    }
    if (matrix->input_type == QX_I8) {
        return dot_of_i8((const int8_t *)input + x, matrix->input_offset,
                         (const int8_t *)matrix->filter + w, count);
    }
    if (matrix->input_type == QX_U8) {
        return dot_as(QX_U8, QX_U8, matrix, input, x, w, count);
    }
    int64_t sum = 0;
    for (size_t k = 0; k < count; k += PRODUCTS_IN_32_BITS) {
        const size_t some = count - k < PRODUCTS_IN_32_BITS ? count - k : PRODUCTS_IN_32_BITS;
        sum += (int32_t)dot_as(QX_I16, QX_I8, matrix, input, x + k, w + k, some);
    }
    return sum;
}

// A window's taps inside the input, as rows of runs of adjacent codes.
typedef struct window_runs {
    size_t rows;
    size_t runs; // in a row
    size_t length;
    size_t first_code;
    size_t first_weight; // of channel 0
} window_runs;

static window_runs window_runs_of(const qx_matrix *matrix, size_t pixel)
{
    const qx_slide *along = matrix->shape.window.along;
    const size_t depth = matrix->shape.input_channels;
    const size_t row = pixel / (size_t)along[1].output;
    const inner_taps down = inner_taps_of(&along[0], row % (size_t)along[0].output);
    const inner_taps across = inner_taps_of(&along[1], pixel % (size_t)along[1].output);
    const size_t input_row = row / (size_t)along[0].output * (size_t)along[0].input + down.position;
    const bool adjacent = along[1].dilation == 1;
    return (window_runs){
        .rows = depth != 0 ? down.count : 0,
        .runs = adjacent ? 1 : across.count,
        .length = adjacent ? across.count * depth : depth,
        .first_code = (input_row * (size_t)along[1].input + across.position) * depth,
        .first_weight = (down.first * (size_t)along[1].taps + across.first) * depth,
    };
}

static int64_t sum_window(const qx_matrix *matrix, const void *input, const window_runs *window,
                          size_t channel)
{
    const qx_slide *along = matrix->shape.window.along;
    const size_t depth = matrix->shape.input_channels;
    size_t x = window->first_code;
    size_t w = window->first_weight + channel * matrix->depth;
    uint64_t sum = 0;
    for (size_t row = 0; row < window->rows; row++) {
        for (size_t run = 0; run < window->runs; run++) {
            sum += (uint64_t)dot_of_run(matrix, input, x + run * (size_t)along[1].dilation * depth,
                                        w + run * depth, window->length);
        }
        x += (size_t)along[0].dilation * (size_t)along[1].input * depth;
        w += (size_t)along[1].taps * depth;
    }
    return (int64_t)sum;
}

static int32_t finish_sum(const qx_matrix *matrix, size_t channel, int64_t sum)
{
    if (matrix->shape.wide) {
        const int64_t *biases = matrix->bias;
        return qx_finish_wide(&matrix->finisher, channel, sum,
                              biases != NULL ? biases[channel] : 0);
    }
    const uint32_t *biases = matrix->bias;
    return qx_finish(&matrix->finisher, channel,
                     (int32_t)((uint32_t)sum + (biases != NULL ? biases[channel] : 0)));
}

static void compute_matrix_outputs(const void *opaque, const qx_part *part)
{
    const qx_layer_job *job = opaque;
    const qx_matrix *matrix = job->plan;
    const size_t channels = matrix->shape.channels;
    size_t channel = part->begin % channels;
    for (size_t i = part->begin; i < part->end; channel = 0) {
        const window_runs window = window_runs_of(matrix, i / channels);
        for (; channel < channels && i < part->end; channel++, i++) {
            const int64_t sum = sum_window(matrix, job->inputs[0], &window, channel);
            qx_store_finished(&matrix->finisher, job->output, i, finish_sum(matrix, channel, sum));
        }
    }
}

void qx_scalar_run_matrix(const qx_layer_job *job)
{
    const qx_matrix *matrix = job->plan;
    const size_t parts =
        qx_count_parts(job->context, qx_count_products(matrix), LEAST_PRODUCTS_A_THREAD);
    qx_run_parts(job->context, parts, matrix->pixels * matrix->shape.channels, 1,
                 compute_matrix_outputs, job);
}
