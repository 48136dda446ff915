// Quantizes to and dequantizes from i8, u8 and i16 with one scale.
#include "kernels.h"
#include "lanes.h"

#ifdef __ARM_FP

// With a factor in this range, a subnormal value or product stands for a quotient that rounds to
// 0, and a dequantized value is 0 or normal. So flushing to zero changes nothing.
static bool lanes_can_convert(qx_type type, size_t count, float factor)
{
    return qx_type_in(type, QX_BYTE_TYPES | QX_ONLY(QX_I16)) && count >= QX_M_LANES &&
           factor >= 0x1p-100F && factor <= 0x1p100F;
}

QX_SPECIALIZED qx_m_lanes round_m_lanes(qx_rounding rounding, qx_m_floats value)
{
    if (rounding == QX_ROUND_EVEN) {
        return qx_m_round_to_even(value);
    }
    return rounding == QX_ROUND_AWAY ? qx_m_round_away(value) : qx_m_round_by_adding(value, 0.5F);
}

// Rounds value / scale, or returns false if it can't tell.
QX_SPECIALIZED bool round_m_quotients(qx_rounding rounding, qx_m_floats value, float scale,
                                      uint32_t reciprocal_bits, qx_m_lanes *rounded)
{
#ifdef QX_HAVE_MVE
    // There is no vector division. The rounded reciprocal's neighbours enclose 1 / scale, and every
    // rounding is monotonic, so where both products give one integer the quotient gives it too.
    (void)scale;
    *rounded = round_m_lanes(rounding, value * qx_f32_of_bits(reciprocal_bits - 1));
    return vcmpneq_s32(*rounded,
                       round_m_lanes(rounding, value * qx_f32_of_bits(reciprocal_bits + 1))) == 0;
#else
    (void)reciprocal_bits;
    *rounded = round_m_lanes(rounding, value / scale);
    return true;
#endif
}

QX_SPECIALIZED void quantize_m_lanes(qx_rounding rounding, bool divides, bool wide,
                                     const qx_quantizer *how, const float *values, size_t count,
                                     float factor, int32_t zero_point, void *codes)
{
    const qx_m_bounds bounds = qx_m_bounds_of(
        zero_point, (int32_t)qx_type_min(how->type) + how->narrow, (int32_t)qx_type_max(how->type));
    const uint32_t reciprocal_bits = qx_bits_of_f32(1 / factor);
    for (size_t i = 0; i < count; i += QX_M_LANES) {
        const size_t at = qx_m_step_start(i, QX_M_LANES, count);
        const qx_m_floats value = qx_m_load_floats(values, at);
        qx_m_lanes rounded;
        if (!divides) {
            rounded = round_m_lanes(rounding, value * factor);
        } else if (!round_m_quotients(rounding, value, factor, reciprocal_bits, &rounded)) {
            qx_scalar_quantize(how, values + at, QX_M_LANES, factor, zero_point,
                               (char *)codes + (at << wide));
            continue;
        }
        qx_m_store(wide ? QX_I16 : QX_I8, codes, at, qx_m_bound(rounded, &bounds));
    }
}

void qx_cortex_m_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                          int32_t zero_point, void *codes)
{
    const bool wide = how->type == QX_I16;
    if (!lanes_can_convert(how->type, count, factor)) {
        qx_scalar_quantize(how, values, count, factor, zero_point, codes);
    } else if (how->rounding == QX_ROUND_AWAY && how->divides && !wide) { // a tflm model's input
        quantize_m_lanes(QX_ROUND_AWAY, true, false, how, values, count, factor, zero_point, codes);
    } else {
        quantize_m_lanes(how->rounding, how->divides, wide, how, values, count, factor, zero_point,
                         codes);
    }
}

QX_SPECIALIZED void dequantize_m_lanes(qx_type type, const void *codes, size_t count, float scale,
                                       int32_t zero_point, float *values)
{
    for (size_t i = 0; i < count; i += QX_M_LANES) {
        const size_t at = qx_m_step_start(i, QX_M_LANES, count);
        qx_m_store_floats(values, at,
                          qx_m_to_floats(qx_m_load(type, codes, at) - zero_point) * scale);
    }
}

void qx_cortex_m_dequantize(qx_type type, const void *codes, size_t count, float scale,
                            int32_t zero_point, float *values)
{
    if (!lanes_can_convert(type, count, scale)) {
        qx_scalar_dequantize(type, codes, count, scale, zero_point, values);
    } else if (type == QX_I8) {
        dequantize_m_lanes(QX_I8, codes, count, scale, zero_point, values);
    } else if (type == QX_U8) {
        dequantize_m_lanes(QX_U8, codes, count, scale, zero_point, values);
    } else {
        dequantize_m_lanes(QX_I16, codes, count, scale, zero_point, values);
    }
}

#endif
