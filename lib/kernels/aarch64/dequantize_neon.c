// From codes to f32.
#include "groups.h"
#include "neon.h"

// There is one scale and zero point, or with `lanes` one for each code.
QX_SPECIALIZED void dequantize_groups(bool lanes, qx_type type, const void *codes, size_t count,
                                      const float *scales, const int32_t *zero_points,
                                      float *values)
{
    const float32x4_t scale = vdupq_n_f32(scales[0]);
    const int32_t zero_point = lanes ? 0 : zero_points[0];
    for (size_t at = 0; at != count; at = qx_next_group(at, count)) {
        const int32x4x4_t steps = qx_load_steps(type, codes, at, zero_point);
        QX_UNROLLED
        for (size_t v = 0; v < 4; v++) {
            const int32x4_t x =
                lanes ? vsubq_s32(steps.val[v], vld1q_s32(zero_points + at + 4 * v)) : steps.val[v];
            const float32x4_t by = lanes ? vld1q_f32(scales + at + 4 * v) : scale;
            vst1q_f32(values + at + 4 * v, vmulq_f32(vcvtq_f32_s32(x), by));
        }
    }
}

void qx_neon_dequantize(qx_type type, const void *codes, size_t count, float scale,
                        int32_t zero_point, float *values)
{
    if (count < QX_GROUP || type == QX_I64) {
        qx_scalar_dequantize(type, codes, count, scale, zero_point, values);
    } else if (type == QX_I8) {
        dequantize_groups(false, QX_I8, codes, count, &scale, &zero_point, values);
    } else {
        dequantize_groups(false, type, codes, count, &scale, &zero_point, values);
    }
}

void qx_neon_dequantize_lanes(qx_type type, const void *codes, size_t count, const float *scales,
                              const int32_t *zero_points, float *values)
{
    if (count < QX_GROUP || type == QX_I64) {
        qx_scalar_dequantize_lanes(type, codes, count, scales, zero_points, values);
    } else if (type == QX_I8) {
        dequantize_groups(true, QX_I8, codes, count, scales, zero_points, values);
    } else {
        dequantize_groups(true, type, codes, count, scales, zero_points, values);
    }
}
