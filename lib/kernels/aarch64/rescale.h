// Rescales a group of accumulators, each way in the fewest instructions that are exact.
#ifndef QX_AARCH64_RESCALE_H
#define QX_AARCH64_RESCALE_H

#include "groups.h"
#include "kernels/fixed_point.h"

// Multipliers are never negative.
typedef enum qx_rescale_form {
    QX_RESCALE_NONE,
    QX_RESCALE_F32,        // the multipliers are the bits of floats
    QX_RESCALE_LEVEL,      // every shift is 0, where the two rescalings agree
    QX_RESCALE_TWICE_DOWN, // tflm, and every shift is negative
    QX_RESCALE_TWICE,
    QX_RESCALE_ONCE_DOWN, // the same for tflm-single
    QX_RESCALE_ONCE,
} qx_rescale_form;

static inline qx_rescale_form qx_form_for_shifts(bool rounds_once, int32_t lowest, int32_t highest)
{
    if (highest < 0) {
        return rounds_once ? QX_RESCALE_ONCE_DOWN : QX_RESCALE_TWICE_DOWN;
    }
    if (lowest == 0 && highest == 0) {
        return QX_RESCALE_LEVEL;
    }
    return rounds_once ? QX_RESCALE_ONCE : QX_RESCALE_TWICE;
}

// A shift instruction reads only the low byte of its count, and from 31 on all counts saturate.
static inline int32_t qx_limit_shift(int32_t shift)
{
    return shift < 31 ? shift : 31;
}

// A rounding shift takes ties up, so a negative value that is to be shifted first loses 1, which
// takes them away from zero. It isn't -2^31, as the multiplier is below 1.
QX_SPECIALIZED int32x4_t qx_rescale_vector(qx_rescale_form form, int32x4_t x, int32x4_t multiplier,
                                           int32x4_t shift)
{
    switch (form) {
    case QX_RESCALE_F32:
        return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(x), vreinterpretq_f32_s32(multiplier)));
    case QX_RESCALE_LEVEL:
        return vqrdmulhq_s32(x, multiplier);
    case QX_RESCALE_TWICE_DOWN:
        x = vqrdmulhq_s32(x, multiplier);
        return vrshlq_s32(vsraq_n_s32(x, x, 31), shift);
    case QX_RESCALE_TWICE: {
        const int32x4_t down = vminq_s32(shift, vdupq_n_s32(0));
        x = vqrdmulhq_s32(vqshlq_s32(x, vsubq_s32(shift, down)), multiplier);
        return vrshlq_s32(vsraq_n_s32(x, vandq_s32(x, down), 31), down);
    }
    case QX_RESCALE_ONCE_DOWN: // the bits that the product drops are below the one that rounds
        return vrshlq_s32(vqdmulhq_s32(x, multiplier), shift);
    case QX_RESCALE_ONCE: {
        const int32x4_t down = vsubq_s32(shift, vdupq_n_s32(31));
        const int64x2_t low = vrshlq_s64(vmull_s32(vget_low_s32(x), vget_low_s32(multiplier)),
                                         vmovl_s32(vget_low_s32(down)));
        const int64x2_t high = vrshlq_s64(vmull_high_s32(x, multiplier), vmovl_high_s32(down));
        return vqmovn_high_s64(vqmovn_s64(low), high);
    }
    default:
        return x;
    }
}

typedef struct qx_group_scales {
    int32x4x4_t multipliers;
    int32x4x4_t shifts;
} qx_group_scales;

QX_SPECIALIZED int32x4x4_t qx_rescale_group(qx_rescale_form form, int32x4x4_t x,
                                            const qx_group_scales *scales)
{
    QX_UNROLLED
    for (size_t v = 0; v < 4; v++) {
        x.val[v] =
            qx_rescale_vector(form, x.val[v], scales->multipliers.val[v], scales->shifts.val[v]);
    }
    return x;
}

// One pair for all elements.
typedef struct qx_pair_vectors {
    qx_rescale_form form;
    int32x4_t multiplier;
    int32x4_t shift;
} qx_pair_vectors;

QX_SPECIALIZED qx_pair_vectors qx_vectors_of_pair(qx_rescaling rescaling, qx_pair pair)
{
    return (qx_pair_vectors){qx_form_for_shifts(rescaling == QX_ROUND_ONCE, pair.shift, pair.shift),
                             vdupq_n_s32(pair.multiplier), vdupq_n_s32(qx_limit_shift(pair.shift))};
}

// Branches once for the group, and not for each vector.
QX_SPECIALIZED int32x4x4_t qx_rescale_by_pair(int32x4x4_t x, qx_pair_vectors pair)
{
    const qx_group_scales scales = {
        {{pair.multiplier, pair.multiplier, pair.multiplier, pair.multiplier}},
        {{pair.shift, pair.shift, pair.shift, pair.shift}}};
    if (pair.form == QX_RESCALE_TWICE_DOWN) {
        return qx_rescale_group(QX_RESCALE_TWICE_DOWN, x, &scales);
    }
    if (pair.form == QX_RESCALE_LEVEL) {
        return qx_rescale_group(QX_RESCALE_LEVEL, x, &scales);
    }
    if (pair.form == QX_RESCALE_ONCE_DOWN) {
        return qx_rescale_group(QX_RESCALE_ONCE_DOWN, x, &scales);
    }
    return pair.form == QX_RESCALE_TWICE ? qx_rescale_group(QX_RESCALE_TWICE, x, &scales)
                                         : qx_rescale_group(QX_RESCALE_ONCE, x, &scales);
}

#endif
