// From f32 to codes. NEON's conversions saturate and turn NaN into 0, as the arithmetic does, and
// it has one for each rule for ties.
#include "groups.h"
#include "neon.h"

QX_SPECIALIZED int32x4_t round_quotients(qx_rounding rounding, float32x4_t quotients)
{
    if (rounding == QX_ROUND_AWAY) {
        return vcvtaq_s32_f32(quotients);
    }
    if (rounding == QX_ROUND_EVEN) {
        return vcvtnq_s32_f32(quotients);
    }
    const float32x4_t halves = vbslq_f32(vdupq_n_u32(0x80000000U), quotients, vdupq_n_f32(0.5F));
    return vcvtq_s32_f32(vaddq_f32(quotients, halves));
}

typedef struct quantize_buffers {
    const float *values;
    size_t count;
    const float *factors; // one, or with `lanes` one for each value
    const int32_t *zero_points;
    void *codes;
} quantize_buffers;

QX_SPECIALIZED void quantize_groups(bool lanes, qx_rounding rounding, bool divides,
                                    qx_code_range range, quantize_buffers buffers)
{
    const float32x4_t factor = vdupq_n_f32(buffers.factors[0]);
    for (size_t at = 0; at != buffers.count; at = qx_next_group(at, buffers.count)) {
        int32x4x4_t steps;
        QX_UNROLLED
        for (size_t v = 0; v < 4; v++) {
            const float32x4_t x = vld1q_f32(buffers.values + at + 4 * v);
            const float32x4_t by = lanes ? vld1q_f32(buffers.factors + at + 4 * v) : factor;
            steps.val[v] = round_quotients(rounding, divides ? vdivq_f32(x, by) : vmulq_f32(x, by));
            if (lanes) {
                steps.val[v] =
                    vqaddq_s32(steps.val[v], vld1q_s32(buffers.zero_points + at + 4 * v));
            }
        }
        qx_store_steps(range, buffers.codes, at, steps);
    }
}

QX_SPECIALIZED void quantize_rounding(bool lanes, qx_rounding rounding, bool divides,
                                      qx_code_range range, quantize_buffers buffers)
{
    if (divides) {
        quantize_groups(lanes, rounding, true, range, buffers);
    } else {
        quantize_groups(lanes, rounding, false, range, buffers);
    }
}

QX_SPECIALIZED void quantize_into(bool lanes, const qx_quantizer *how, qx_code_range range,
                                  quantize_buffers buffers)
{
    if (how->rounding == QX_ROUND_AWAY) {
        quantize_rounding(lanes, QX_ROUND_AWAY, how->divides, range, buffers);
    } else if (how->rounding == QX_ROUND_EVEN) {
        quantize_rounding(lanes, QX_ROUND_EVEN, how->divides, range, buffers);
    } else {
        quantize_rounding(lanes, QX_ROUND_ADD_HALF, how->divides, range, buffers);
    }
}

QX_SPECIALIZED void quantize_any(bool lanes, const qx_quantizer *how, quantize_buffers buffers)
{
    qx_code_range range = {how->type, lanes ? 0 : buffers.zero_points[0],
                           (int32_t)qx_type_min(how->type) + how->narrow,
                           (int32_t)qx_type_max(how->type)};
    if (qx_type_in(how->type, QX_BYTE_TYPES)) {
        range.type = QX_I8; // a constant, and u8 is stored alike
        quantize_into(lanes, how, range, buffers);
    } else {
        quantize_into(lanes, how, range, buffers);
    }
}

void qx_neon_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                      int32_t zero_point, void *codes)
{
    if (count < QX_GROUP || how->type == QX_I64) {
        qx_scalar_quantize(how, values, count, factor, zero_point, codes);
    } else {
        quantize_any(false, how, (quantize_buffers){values, count, &factor, &zero_point, codes});
    }
}

void qx_neon_quantize_lanes(const qx_quantizer *how, const float *values, size_t count,
                            const float *factors, const int32_t *zero_points, void *codes)
{
    if (count < QX_GROUP || how->type == QX_I64) {
        qx_scalar_quantize_lanes(how, values, count, factors, zero_points, codes);
    } else {
        quantize_any(true, how, (quantize_buffers){values, count, factors, zero_points, codes});
    }
}
