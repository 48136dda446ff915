// fully_connected, conv2d and depthwise_conv2d: patches of the input against rows of weights.
#include <stdlib.h>

#include "layers.h"

// Output pixels whose patches are held at once.
#define BLOCK_PIXELS 64

typedef struct weighted {
    const evaluation *e;
    const qx_params *params;
    qx_weighted_shape shape;
    size_t depth; // weights for each output channel
} weighted;

// The values under the filter at one output pixel, less the zero point: for each tap in turn,
// `count` input channels from `first` on.
static void gather_patch(const weighted *w, size_t pixel, size_t first, size_t count, double *patch)
{
    const qx_slide *down = &w->shape.window.along[0];
    const qx_slide *across = &w->shape.window.along[1];
    const ref_steps *steps = w->e->steps;
    const int32_t column = (int32_t)(pixel % (size_t)across->output);
    const int32_t row = (int32_t)(pixel / (size_t)across->output % (size_t)down->output);
    const int64_t image = (int64_t)(pixel / (size_t)across->output / (size_t)down->output);
    for (int32_t i = 0; i < down->taps; i++) {
        for (int32_t j = 0; j < across->taps; j++) {
            const int64_t y = steps->tap(down, row, i) - w->params->padding_top;
            const int64_t x = steps->tap(across, column, j) - w->params->padding_left;
            const bool inside = y >= 0 && y < down->input && x >= 0 && x < across->input;
            const size_t at =
                (size_t)((image * down->input + y) * across->input + x) * w->shape.input_channels;
            for (size_t k = first; k < first + count; k++) {
                const int64_t code = inside ? ref_code(&w->e->in[0], at + k)
                                            : steps->outside(-w->params->input_offset);
                *patch++ = (double)(code + w->params->input_offset);
            }
        }
    }
}

// A row of `depth` weights for each output channel, less their zero point.
static void gather_weights(const weighted *w, size_t depth, double *rows)
{
    const bool channels_last = w->e->call->op == QX_OP_DEPTHWISE_CONV2D;
    for (size_t c = 0; c < w->shape.channels; c++) {
        for (size_t k = 0; k < depth; k++) {
            const size_t at = channels_last ? k * w->shape.channels + c : c * depth + k;
            *rows++ = (double)(ref_code(&w->e->in[1], at) + w->params->filter_offset);
        }
    }
}

// An accumulator in output steps.
static double rescale(const weighted *w, size_t element, size_t c, int64_t sum)
{
    const evaluation *e = w->e;
    // Only profile exact has no multipliers.
    if (w->params->multipliers == NULL && w->params->f32_multipliers == NULL) {
        const double real = ref_channel_multiplier(e, &e->in[0], &e->in[1], &e->out[0], c);
        return ref_away(ref_note(e, element, "product", (double)sum * real));
    }
    if (w->params->f32_multipliers != NULL) {
        const double multiplier = qx_f32_of_bits((uint32_t)w->params->f32_multipliers[c]);
        const double product =
            ref_fl32(ref_fl32(ref_wrap32(e, sum)) * ref_note(e, element, "multiplier", multiplier));
        return e->steps->round(ref_note(e, element, "product", product));
    }
    const ref_pair pair = {w->params->multipliers[c], w->params->shifts[c]};
    return w->shape.wide ? ref_rescale_wide(e, element, sum, pair)
                         : ref_rescale(e, element, ref_wrap32(e, sum), pair);
}

static void finish(const weighted *w, size_t element, double products)
{
    const evaluation *e = w->e;
    const size_t c = element % w->shape.channels;
    const int64_t bias = qx_bias_of(e->call) != NULL ? ref_code(qx_bias_of(e->call), c) : 0;
    // Beyond 2^62, an i64 bias is far past the 48 bits that rescaling takes.
    const int64_t limit = INT64_C(1) << 62;
    const int64_t sum = (int64_t)products + (bias > limit ? limit : bias < -limit ? -limit : bias);
    ref_note(e, element, "accumulator", (double)sum);
    if (e->out[0].type == QX_I32) {
        ref_store_code(&e->out[0], element, ref_wrap32(e, sum));
    } else if (e->steps->scale_sum != NULL && w->params->multipliers != NULL && !w->shape.wide) {
        const ref_pair pair = {w->params->multipliers[c], w->params->shifts[c]};
        ref_finish(e, w->params, element,
                   (double)e->steps->scale_sum(e->steps, ref_wrap32(e, (int64_t)products),
                                               (int32_t)bias, pair));
    } else {
        ref_finish(e, w->params, element, rescale(w, element, c, sum));
    }
}

static void sum_depthwise(const weighted *w, size_t pixel, const double *weights, double *patch,
                          double *sums)
{
    const ref_steps *steps = w->e->steps;
    for (size_t c = 0; c < w->shape.channels; c++) {
        gather_patch(w, pixel, steps->source_channel(c, w->shape.input_channels, w->shape.channels),
                     1, patch);
        sums[c] = (double)steps->accumulate(patch, w->params->input_offset, weights + c * w->depth,
                                            w->depth);
    }
}

qx_status ref_weighted(const evaluation *e, const qx_params *params)
{
    if (e->in[0].type == QX_F32) {
        return ref_hybrid(e);
    }
    weighted w = {.e = e, .params = params, .shape = qx_weighted_shape_of(e->call)};
    if (e->steps->alter_window != NULL) {
        e->steps->alter_window(&w.shape.window);
    }
    const bool depthwise = e->call->op == QX_OP_DEPTHWISE_CONV2D;
    const size_t channels = w.shape.channels;
    const size_t pixels = qx_elements_of(&e->out[0]) / channels;
    const size_t depth = qx_elements_of(&e->in[1]) / channels;
    const size_t block = depthwise ? 1 : pixels < BLOCK_PIXELS ? pixels : BLOCK_PIXELS;
    w.depth = depth;
    double *weights = calloc((channels + block) * depth + block * channels + 1, sizeof *weights);
    if (weights == NULL) {
        return QX_ERROR_MEMORY;
    }
    double *patches = weights + channels * depth;
    double *sums = patches + block * depth;
    gather_weights(&w, depth, weights);

    for (size_t first = 0; first < pixels; first += block) {
        const size_t rows = pixels - first < block ? pixels - first : block;
        if (depthwise) {
            sum_depthwise(&w, first, weights, patches, sums);
        } else {
            for (size_t row = 0; depth != 0 && row < rows; row++) {
                gather_patch(&w, first + row, 0, w.shape.input_channels, patches + row * depth);
            }
            ref_multiply_matrices(e, patches, params->input_offset, rows, weights, channels, depth,
                                  sums);
        }
        for (size_t i = 0; i < rows * channels; i++) {
            finish(&w, first * channels + i, sums[i]);
        }
    }
    free(weights);
    return QX_OK;
}
