// Portable kernels from codes and half floats to f32.
#include "core/elements.h"
#include "kernels/conversion.h"
#include "kernels/inlining.h"

// `step` is 1 for lanes, and 0 for one scale.
QX_SPECIALIZED void dequantize_elements(qx_type type, const void *codes, size_t count,
                                        const float *scales, const int32_t *zero_points,
                                        size_t step, float *restrict values)
{
    if (qx_type_in(type, QX_BYTE_TYPES)) {
        // Flipping an i8's top bit gives the u8 that is 128 more.
        const int32_t flip = type == QX_I8 ? 128 : 0;
        for (size_t i = 0; i < count; i++) {
            const int32_t code = (((const uint8_t *)codes)[i] ^ flip) - flip;
            values[i] = (float)(code - zero_points[i * step]) * scales[i * step];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t steps = qx_load_element(type, codes, i) - zero_points[i * step];
        values[i] = (type == QX_I64 ? (float)steps : (float)(int32_t)steps) * scales[i * step];
    }
}

void qx_scalar_dequantize(qx_type type, const void *codes, size_t count, float scale,
                          int32_t zero_point, float *values)
{
    dequantize_elements(type, codes, count, &scale, &zero_point, 0, values);
}

void qx_scalar_dequantize_lanes(qx_type type, const void *codes, size_t count, const float *scales,
                                const int32_t *zero_points, float *values)
{
    dequantize_elements(type, codes, count, scales, zero_points, 1, values);
}

void qx_scalar_dequantize_f64(const int8_t *codes, size_t count, double scale, int32_t zero_point,
                              float *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)((codes[i] - zero_point) * scale);
    }
}

static uint32_t widen_f16_magnitude(uint32_t magnitude)
{
    if (magnitude >= 0x7c00) {
        return 0x7f800000U | magnitude << 13 | (magnitude > 0x7c00 ? 0x400000U : 0);
    }
    if (magnitude >= 0x400) {
        return (magnitude << 13) + ((uint32_t)(127 - 15) << 23);
    }
    // Both steps are exact and give a normal number or +0, whatever the floating-point mode.
    return qx_bits_of_f32((float)(int32_t)magnitude * 0x1p-24F);
}

void qx_scalar_widen_f16(const uint16_t *halves, size_t count, float *values)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t half = halves[i];
        const uint32_t bits = (half & 0x8000) << 16 | widen_f16_magnitude(half & 0x7fff);
        memcpy(values + i, &bits, sizeof bits);
    }
}

void qx_scalar_widen_bf16(const uint16_t *halves, size_t count, float *values)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = (uint32_t)halves[i] << 16;
        memcpy(values + i, &bits, sizeof bits);
    }
}
