// Portable kernels from f32 to codes, and those that find and spread their scales.
#include "core/elements.h"
#include "kernels/conversion.h"
#include "kernels/fixed_point.h"
#include "kernels/inlining.h"

#define F32_MAGNITUDE_MASK 0x7fffffffU
#define F32_INFINITY_BITS 0x7f800000U

// A float whose integer part is the magnitude of the rounded quotient; 0 for NaN.
// Adding the float just under one half carries exactly when the fraction is at least one half.
// Adding 2^23 leaves no room for a fraction, so the sum is rounded to even. Taking the magnitude
// first, on the bits, also keeps a compiler from fusing the sum with the product before it.
static inline float rounded_magnitude(qx_rounding rounding, float quotient)
{
    const uint32_t bits = qx_bits_of_f32(quotient) & F32_MAGNITUDE_MASK;
    const float magnitude = qx_f32_of_bits(bits > F32_INFINITY_BITS ? 0 : bits);
    if (rounding != QX_ROUND_EVEN) {
        return magnitude + (rounding == QX_ROUND_AWAY ? 0x1.fffffep-2F : 0.5F);
    }
    return magnitude < 0x1p23F ? (magnitude + 0x1p23F) - 0x1p23F : magnitude;
}

static inline float quotient_of(const qx_quantizer *how, float value, float factor)
{
    return how->divides ? value / factor : value * factor;
}

static int64_t wide_code_of(const qx_quantizer *how, float quotient)
{
    const uint32_t bits = qx_bits_of_f32(rounded_magnitude(how->rounding, quotient));
    const bool negative = qx_bits_of_f32(quotient) >> 31 != 0;
    const int32_t exponent = (int32_t)(bits >> 23) - 127;
    if (exponent >= (int32_t)qx_type_bits(how->type) - 1) {
        return negative ? qx_type_min(how->type) + how->narrow : qx_type_max(how->type);
    }
    if (exponent < 0) {
        return 0;
    }
    // By hand: without a 64-bit conversion, the compiler's routine would bring in doubles.
    const int64_t significand = (bits & 0x7fffff) | 0x800000;
    const int64_t magnitude =
        exponent < 23 ? significand >> (23 - exponent) : significand << (exponent - 23);
    return negative ? -magnitude : magnitude;
}

// For types of at most 16 bits, where any magnitude from 2^17 on is clamped.
static inline int32_t small_code_of(qx_rounding rounding, float quotient, int32_t zero_point,
                                    int32_t lowest, int32_t highest)
{
    const float rounded = rounded_magnitude(rounding, quotient);
    const int32_t magnitude = (int32_t)(rounded < 0x1p17F ? rounded : 0x1p17F);
    const int32_t sign = -(int32_t)(qx_bits_of_f32(quotient) >> 31);
    return qx_clamp_i32((magnitude ^ sign) - sign + zero_point, lowest, highest);
}

int64_t qx_quantize_one(const qx_quantizer *how, float value, float factor, int32_t zero_point)
{
    const float quotient = quotient_of(how, value, factor);
    if (qx_type_in(how->type, QX_WIDE_TYPES)) {
        return wide_code_of(how, quotient);
    }
    return small_code_of(how->rounding, quotient, zero_point,
                         (int32_t)qx_type_min(how->type) + how->narrow,
                         (int32_t)qx_type_max(how->type));
}

// `step` is 1 for lanes, and 0 for one factor.
QX_SPECIALIZED void quantize_elements(qx_quantizer how, const float *values, size_t count,
                                      const float *factors, const int32_t *zero_points, size_t step,
                                      void *restrict codes)
{
    if (qx_type_in(how.type, QX_WIDE_TYPES)) {
        for (size_t i = 0; i < count; i++) {
            qx_store_element(how.type, codes, i,
                             wide_code_of(&how, quotient_of(&how, values[i], factors[i * step])));
        }
        return;
    }
    const int32_t lowest = (int32_t)qx_type_min(how.type) + how.narrow;
    const int32_t highest = (int32_t)qx_type_max(how.type);
    uint8_t *bytes = codes;
    for (size_t i = 0; i < count; i++) {
        const float quotient = quotient_of(&how, values[i], factors[i * step]);
        const uint32_t code =
            (uint32_t)small_code_of(how.rounding, quotient, zero_points[i * step], lowest, highest);
        if (how.type == QX_I16) {
            ((uint16_t *)codes)[i] = (uint16_t)code;
        } else if (how.type == QX_I4) {
            bytes[i / 2] = (uint8_t)(i % 2 == 0 ? code & 0xf : bytes[i / 2] | code << 4);
        } else {
            bytes[i] = (uint8_t)code;
        }
    }
}

void qx_scalar_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                        int32_t zero_point, void *codes)
{
    quantize_elements(*how, values, count, &factor, &zero_point, 0, codes);
}

void qx_scalar_quantize_lanes(const qx_quantizer *how, const float *values, size_t count,
                              const float *factors, const int32_t *zero_points, void *codes)
{
    quantize_elements(*how, values, count, factors, zero_points, 1, codes);
}

// Magnitudes are ordered as their bits are.
static inline uint32_t larger_finite_magnitude(uint32_t largest, float value)
{
    const uint32_t bits = qx_bits_of_f32(value) & F32_MAGNITUDE_MASK;
    return bits > largest && bits < F32_INFINITY_BITS ? bits : largest;
}

void qx_scalar_max_abs(const float *values, size_t runs, size_t length, float *maxima)
{
    for (size_t run = 0; run < runs; run++) {
        uint32_t largest = qx_bits_of_f32(maxima[run]);
        for (size_t i = 0; i < length; i++) {
            largest = larger_finite_magnitude(largest, *values++);
        }
        maxima[run] = qx_f32_of_bits(largest);
    }
}

void qx_scalar_max_abs_lanes(const float *values, size_t count, float *maxima)
{
    for (size_t i = 0; i < count; i++) {
        maxima[i] = qx_f32_of_bits(larger_finite_magnitude(qx_bits_of_f32(maxima[i]), values[i]));
    }
}

void qx_scalar_spread(const void *words, size_t count, size_t times, void *lanes)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t copy = 0; copy < times; copy++) {
            memcpy((char *)lanes + 4 * (i * times + copy), (const char *)words + 4 * i, 4);
        }
    }
}
