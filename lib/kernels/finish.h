// Finishing: from a weighted layer's accumulator to its output code, in integers only.
// x86/finish_lanes.h does the same a vector at a time.
#ifndef QX_KERNELS_FINISH_H
#define QX_KERNELS_FINISH_H

#include "core/layers.h"
#include "fixed_point.h"

typedef enum qx_finish_rule {
    QX_FINISH_TWICE, // a pair, with two roundings
    QX_FINISH_ONCE,  // with one
    QX_FINISH_WIDE,  // a pair, and a 64-bit accumulator
    QX_FINISH_F32,   // an f32 multiplier
    QX_FINISH_RAW,   // an i32 output is the accumulator
} qx_finish_rule;

// It points to the params' lists, so a plan may keep it.
typedef struct qx_finisher {
    qx_finish_rule rule;
    qx_type type;               // of the output
    const int32_t *multipliers; // for QX_FINISH_F32, the bits of each
    const int32_t *shifts;
    int32_t zero_point;
    int32_t min;
    int32_t max;
} qx_finisher;

// A weighted layer of integers, as kernels see it.
typedef struct qx_weighted {
    qx_weighted_shape shape;
    qx_finish_rule rule;
    const qx_tensor *input;
    const qx_tensor *filter;
    const qx_tensor *bias; // NULL if there is none
    const qx_tensor *output;
    const qx_params *params; // like the tensors' data, not there while only sizes are asked for
} qx_weighted;

qx_finisher qx_finisher_of(const qx_weighted *layer);

// even(fl32(fl32(accumulator) * multiplier)), or some value beyond +-2^22 if that is. The
// multiplier is the bits of a finite f32 without a sign.
int32_t qx_rescale_as_f32(int32_t accumulator, int32_t multiplier);

static inline int32_t qx_offset_and_clamp(const qx_finisher *finisher, int32_t scaled)
{
    const int32_t zero_point = finisher->zero_point;
    return qx_clamp_i32(scaled, finisher->min - zero_point, finisher->max - zero_point) +
           zero_point;
}

// For every rule but QX_FINISH_WIDE. The accumulator includes the bias.
static inline int32_t qx_finish(const qx_finisher *finisher, size_t channel, int32_t accumulator)
{
    if (finisher->rule == QX_FINISH_RAW) {
        return accumulator;
    }
    const int32_t multiplier = finisher->multipliers[channel];
    if (finisher->rule == QX_FINISH_F32) {
        return qx_offset_and_clamp(finisher, qx_rescale_as_f32(accumulator, multiplier));
    }
    const qx_pair pair = {multiplier, finisher->shifts[channel]};
    return qx_offset_and_clamp(finisher, finisher->rule == QX_FINISH_TWICE
                                             ? qx_rescale_twice(accumulator, pair)
                                             : qx_rescale_once(accumulator, pair));
}

// A bias may be any i64. One so large that adding to it could overflow is beyond the rule's limit.
static inline int64_t qx_limit_wide_bias(int64_t bias)
{
    const int64_t far = INT64_C(1) << 62;
    return bias > far ? far : bias < -far ? -far : bias;
}

// For QX_FINISH_WIDE.
static inline int32_t qx_finish_wide(const qx_finisher *finisher, size_t channel, int64_t sum,
                                     int64_t bias)
{
    const int64_t accumulator = sum + qx_limit_wide_bias(bias);
    const qx_pair pair = {finisher->multipliers[channel], finisher->shifts[channel]};
    return qx_offset_and_clamp(finisher, qx_rescale_wide(accumulator, pair));
}

// Writes a finished code as element `index` of an output at any alignment.
static inline void qx_store_finished(const qx_finisher *finisher, void *output, size_t index,
                                     int32_t code)
{
    uint8_t *bytes = output;
    if (finisher->type == QX_I32) {
        memcpy(bytes + index * sizeof code, &code, sizeof code);
    } else if (finisher->type == QX_I16) {
        const int16_t half = (int16_t)code;
        memcpy(bytes + index * sizeof half, &half, sizeof half);
    } else {
        bytes[index] = (uint8_t)code;
    }
}

#endif
