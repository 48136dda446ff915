// The driver of weighted layers whose own arithmetic needs each term of a sum, and not its total.
#include <stdlib.h>

#include "weighted.h"

// Where each term of a sum lies among a channel's weights, in the order of summing.
static void list_positions(const evaluation *e, size_t depth, size_t *positions)
{
    enum {
        HEIGHT,
        WIDTH,
        CHANNEL
    };
    static const uint8_t loops[][3] = {
        [0] = {HEIGHT, WIDTH, CHANNEL},
        [REF_HEIGHT_WIDTH_CHANNEL] = {HEIGHT, WIDTH, CHANNEL},
        [REF_CHANNEL_HEIGHT_WIDTH] = {CHANNEL, HEIGHT, WIDTH},
        [REF_WIDTH_HEIGHT_CHANNEL] = {WIDTH, HEIGHT, CHANNEL},
        [REF_CHANNEL_WIDTH_HEIGHT] = {CHANNEL, WIDTH, HEIGHT},
    };
    const size_t height = (size_t)e->window.along[0].taps;
    const size_t width = (size_t)e->window.along[1].taps;
    const size_t sizes[3] = {height, width, depth / height / width};
    const size_t strides[3] = {width * sizes[CHANNEL], sizes[CHANNEL], 1};
    for (size_t k = 0; k < depth; k++) {
        size_t rest = k;
        for (size_t loop = 3; loop-- > 0;) {
            const size_t axis = loops[e->own->order][loop];
            positions[k] += rest % sizes[axis] * strides[axis];
            rest /= sizes[axis];
        }
    }
}

static int64_t code_of_terms(const evaluation *e, size_t i, const int32_t *values,
                             const int32_t *weights, size_t depth)
{
    // With the zero point in the bias, the terms are of raw codes, and the padding holds zx.
    const int64_t zero_point =
        e->own->input_zero_point == REF_IN_BIAS ? -e->params.input_offset : 0;
    int64_t bias = ref_limited_bias(ref_bias(e, i));
    for (size_t k = 0; zero_point != 0 && k < depth; k++) {
        bias -= zero_point * weights[k];
    }
    ref_sum sum = ref_begin_sum(e, bias);
    for (size_t k = 0; k < depth; k++) {
        ref_add_term(&sum, (values[k] + zero_point) * weights[k]);
    }
    return ref_code_of_sum(e, i, &sum);
}

qx_status ref_sum_term_by_term(const evaluation *e)
{
    const size_t depth = qx_elements_of(&e->in[1]) / e->channels;
    size_t *positions = calloc(depth + 1, sizeof *positions);
    int32_t *weights = calloc((e->channels + 2) * depth + 1, sizeof *weights);
    if (positions == NULL || weights == NULL) {
        free(positions);
        free(weights);
        return QX_ERROR_MEMORY;
    }
    list_positions(e, depth, positions);
    const bool channelwise = qx_op_is(e->call->op, QX_CHANNELWISE);
    for (size_t k = 0; k < e->channels * depth; k++) {
        const size_t c = k / depth;
        const size_t at = positions[k % depth];
        weights[k] = (int32_t)ref_weight(e, channelwise ? at * e->channels + c : c * depth + at);
    }
    int32_t *values = weights + e->channels * depth;
    evaluation listing = *e;
    listing.patch = (ref_patch){values + depth, depth, channelwise ? e->channels : 1};
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        const size_t c = i % e->channels;
        if (ref_starts_patch(e, c) || e->run->plain_loops) {
            memset(listing.patch.values, 0, depth * sizeof *values);
            (void)ref_products(&listing, i);
            for (size_t k = 0; k < depth; k++) {
                values[k] = listing.patch.values[positions[k]];
            }
        }
        ref_store_code(&e->out[0], i, code_of_terms(e, i, values, weights + c * depth, depth));
    }
    free(positions);
    free(weights);
    return QX_OK;
}
