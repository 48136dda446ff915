// Fits the 64-bit accumulators of an i16 depthwise convolution into 32-bit lanes.
//
// Scaling is (sum + bias) * m + rounding, shifted right, so a large bias times m may go into the
// 64-bit rounding term. This m ends in 16 zeros. Dropping those that the shift would drop keeps any
// total that gives an i16 code within +-2^61, and then a term beyond +-2^62 saturates the result
// whatever the sum.
#include "depthwise_tiles.h"

#define WIDE_TERM_LIMIT (INT64_C(1) << 62)
// The rule clamps accumulators to 48 bits, and the vectors don't.
#define WIDE_BIAS_LIMIT ((INT64_C(1) << 47) - (INT64_C(1) << 31))

typedef struct wide_channel {
    int64_t bias;
    int64_t room; // in 32 bits, beside the largest sum of products
} wide_channel;

static wide_channel wide_channel_of(const qx_weighted *layer, size_t channel)
{
    const qx_tensor *bias = layer->bias;
    const int8_t *weights = layer->filter->data;
    const size_t count = qx_elements_of(layer->filter);
    wide_channel wide = {bias != NULL ? qx_load_element(QX_I64, bias->data, channel) : 0,
                         INT32_MAX};
    for (size_t i = channel; i < count; i += layer->params->channels) {
        wide.room -= INT64_C(32768) * (weights[i] < 0 ? -weights[i] : weights[i]);
    }
    return wide;
}

static bool wide_bias_is_within(wide_channel wide, int64_t limit)
{
    return wide.bias >= -limit && wide.bias <= limit;
}

bool qx_wide_depthwise_fits(const qx_weighted *layer)
{
    for (size_t c = 0; c < layer->params->channels; c++) {
        const wide_channel wide = wide_channel_of(layer, c);
        const int64_t limit = layer->params->shifts[c] < 0 ? WIDE_BIAS_LIMIT : wide.room;
        if (wide.room < 0 || !wide_bias_is_within(wide, limit)) {
            return false;
        }
    }
    return true;
}

int32_t qx_place_wide_depthwise_bias(const qx_weighted *layer, size_t channel, int32_t *block,
                                     size_t lanes, size_t lane)
{
    const wide_channel wide = wide_channel_of(layer, channel);
    if (wide_bias_is_within(wide, wide.room)) {
        return (int32_t)wide.bias;
    }
    const int32_t right = -layer->params->shifts[channel] - 1;
    const int32_t dropped = right < 16 ? right : 16;
    const int32_t multiplier = qx_reduce_multiplier(layer->params->multipliers[channel])
                               << (16 - dropped);
    const int32_t shift = dropped - right - 1;
    const qx_finisher once = {.rule = QX_FINISH_ONCE, .multipliers = &multiplier, .shifts = &shift};
    qx_pack_finish_lane(&once, 0, block, lanes, lane);

    int64_t term = wide.bias < 0 ? -WIDE_TERM_LIMIT : WIDE_TERM_LIMIT;
    if (multiplier == 0 || wide_bias_is_within(wide, WIDE_TERM_LIMIT / multiplier)) {
        term = wide.bias * multiplier;
    }
    term += INT64_C(1) << (30 - shift);
    qx_set_wide_lane(block + QX_ROW_EVEN_ROUNDING * lanes, lanes, lane, term);
    return 0;
}
