// The portable kernel of fully_connected and conv2d.
#include "../layers/matrix.h"

#include "../inlining.h"
#include "../parallel.h"

#define LEAST_PRODUCTS_A_THREAD ((size_t)1 << 16)
#define GROUP_CHANNELS 4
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

// Most models spend their time here, so each code is loaded and offset once for four channels.
static void add_four_dots(const qx_matrix *matrix, const int8_t *codes, const int8_t *weights,
                          size_t count, uint64_t sums[GROUP_CHANNELS])
{
    const int32_t offset = matrix->input_offset;
    const int8_t *second = weights + matrix->depth;
    const int8_t *third = second + matrix->depth;
    const int8_t *fourth = third + matrix->depth;
    uint32_t dots[GROUP_CHANNELS] = {0};
    while (count-- != 0) {
        const int32_t code = codes[count] + offset;
        dots[0] += (uint32_t)(code * weights[count]);
        dots[1] += (uint32_t)(code * second[count]);
        dots[2] += (uint32_t)(code * third[count]);
        dots[3] += (uint32_t)(code * fourth[count]);
    }
    sums[0] += dots[0];
    sums[1] += dots[1];
    sums[2] += dots[2];
    sums[3] += dots[3];
}

// Exact with 64-bit accumulators, and otherwise right modulo 2^32.
static int64_t dot_of_run(const qx_matrix *matrix, const void *input, size_t x, size_t w,
                          size_t count)
{
    if (matrix->filter_type == QX_I4) {
        return dot_as(QX_I8, QX_I4, matrix, input, x, w, count);
    }
    if (matrix->input_type == QX_I8) {
        return dot_as(QX_I8, QX_I8, matrix, input, x, w, count);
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
    if (depth == 0) { // a filter without weights may have billions of taps
        return (window_runs){0};
    }
    const size_t row = pixel / (size_t)along[1].output;
    const inner_taps down = inner_taps_of(&along[0], row % (size_t)along[0].output);
    const inner_taps across = inner_taps_of(&along[1], pixel % (size_t)along[1].output);
    const size_t input_row = row / (size_t)along[0].output * (size_t)along[0].input + down.position;
    const bool adjacent = along[1].dilation == 1;
    return (window_runs){
        .rows = down.count,
        .runs = adjacent ? 1 : across.count,
        .length = adjacent ? across.count * depth : depth,
        .first_code = (input_row * (size_t)along[1].input + across.position) * depth,
        .first_weight = (down.first * (size_t)along[1].taps + across.first) * depth,
    };
}

// Adds to the sums of `count` channels, from `channel` on.
static void sum_window(const qx_matrix *matrix, const void *input, const window_runs *window,
                       size_t channel, size_t count, uint64_t *sums)
{
    const qx_slide *along = matrix->shape.window.along;
    const size_t depth = matrix->shape.input_channels;
    const bool fours =
        count == GROUP_CHANNELS && matrix->input_type == QX_I8 && matrix->filter_type == QX_I8;
    for (size_t row = 0; row < window->rows; row++) {
        size_t x =
            window->first_code + row * (size_t)along[0].dilation * (size_t)along[1].input * depth;
        size_t w =
            window->first_weight + channel * matrix->depth + row * (size_t)along[1].taps * depth;
        for (size_t run = 0; run < window->runs; run++) {
            if (fours) {
                add_four_dots(matrix, (const int8_t *)input + x, (const int8_t *)matrix->filter + w,
                              window->length, sums);
            }
            for (size_t c = 0; !fours && c < count; c++) {
                sums[c] +=
                    (uint64_t)dot_of_run(matrix, input, x, w + c * matrix->depth, window->length);
            }
            x += (size_t)along[1].dilation * depth;
            w += depth;
        }
    }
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
        const size_t end =
            part->end - i < channels - channel ? channel + (part->end - i) : channels;
        while (channel < end) {
            const size_t count = end - channel < GROUP_CHANNELS ? end - channel : GROUP_CHANNELS;
            uint64_t sums[GROUP_CHANNELS] = {0};
            sum_window(matrix, job->inputs[0], &window, channel, count, sums);
            for (size_t c = 0; c < count; c++) {
                qx_store_finished(&matrix->finisher, job->output, i++,
                                  finish_sum(matrix, channel++, (int64_t)sums[c]));
            }
        }
    }
}

void qx_scalar_run_matrix(const qx_layer_job *job)
{
    const qx_matrix *matrix = job->plan;
    const size_t parts =
        qx_count_parts(job->context, qx_count_products(matrix), LEAST_PRODUCTS_A_THREAD);
    qx_run_parts(job->context, parts, matrix->pixels * matrix->shape.channels, GROUP_CHANNELS,
                 compute_matrix_outputs, job);
}
