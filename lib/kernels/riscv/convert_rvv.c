// quantize, dequantize and requantize.
#include "kernels/requantizer.h"
#include "rvv.h"
#include "strips.h"

// The conversions saturate. Truncation is rounding down above zero and up below it, as QEMU 7.2
// aborts on the instruction that truncates.
QX_SPECIALIZED vint32m4_t round_strip(qx_rounding rounding, vfloat32m4_t quotients, size_t vl)
{
    if (rounding == QX_ROUND_AWAY) {
        return __riscv_vfcvt_x(quotients, __RISCV_FRM_RMM, vl);
    }
    if (rounding == QX_ROUND_EVEN) {
        return __riscv_vfcvt_x(quotients, vl);
    }
    const vfloat32m4_t halves = __riscv_vfsgnj(__riscv_vfmv_v_f_f32m4(0.5F, vl), quotients, vl);
    const vfloat32m4_t sums = __riscv_vfadd(quotients, halves, vl);
    return __riscv_vmerge(__riscv_vfcvt_x(sums, __RISCV_FRM_RDN, vl),
                          __riscv_vfcvt_x(sums, __RISCV_FRM_RUP, vl), __riscv_vmflt(sums, 0.0F, vl),
                          vl);
}

// With `lanes`, each value has its own factor and zero point.
QX_SPECIALIZED void quantize_strips(bool lanes, qx_quantizer how, const float *values, size_t count,
                                    const float *factors, const int32_t *zero_points, void *codes)
{
    const qx_strip_range range = qx_strip_range_of(how.type, how.narrow);
    const float factor = factors[0];
    const int32_t zero_point = zero_points[0];
    for (size_t at = 0, vl = 0; at < count; at += vl) {
        vl = qx_strip_length(count - at);
        const vfloat32m4_t x = __riscv_vle32_v_f32m4(values + at, vl);
        const vfloat32m4_t by =
            lanes ? __riscv_vle32_v_f32m4(factors + at, vl) : __riscv_vfmv_v_f_f32m4(factor, vl);
        const vfloat32m4_t quotients =
            how.divides ? __riscv_vfdiv(x, by, vl) : __riscv_vfmul(x, by, vl);
        const vbool8_t nans = __riscv_vmfne(quotients, quotients, vl);
        const vint32m4_t steps =
            __riscv_vmerge(round_strip(how.rounding, quotients, vl), 0, nans, vl);
        const vint32m4_t offsets =
            lanes ? __riscv_vle32_v_i32m4(zero_points + at, vl) : qx_strip_of(zero_point, vl);
        qx_store_strip(range, codes, at, __riscv_vsadd(steps, offsets, vl), vl);
    }
}

void qx_rvv_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                     int32_t zero_point, void *codes)
{
    if (qx_strips_take(how->type)) {
        quantize_strips(false, *how, values, count, &factor, &zero_point, codes);
    } else {
        qx_scalar_quantize(how, values, count, factor, zero_point, codes);
    }
}

void qx_rvv_quantize_lanes(const qx_quantizer *how, const float *values, size_t count,
                           const float *factors, const int32_t *zero_points, void *codes)
{
    if (qx_strips_take(how->type)) {
        quantize_strips(true, *how, values, count, factors, zero_points, codes);
    } else {
        qx_scalar_quantize_lanes(how, values, count, factors, zero_points, codes);
    }
}

QX_SPECIALIZED void dequantize_strips(bool lanes, qx_type type, const void *codes, size_t count,
                                      const float *scales, const int32_t *zero_points,
                                      float *values)
{
    const float scale = scales[0];
    const int32_t zero_point = zero_points[0];
    for (size_t at = 0, vl = 0; at < count; at += vl) {
        vl = qx_strip_length(count - at);
        const vint32m4_t offsets =
            lanes ? __riscv_vle32_v_i32m4(zero_points + at, vl) : qx_strip_of(zero_point, vl);
        const vint32m4_t steps = __riscv_vsub(qx_load_strip(type, codes, at, vl), offsets, vl);
        const vfloat32m4_t by =
            lanes ? __riscv_vle32_v_f32m4(scales + at, vl) : __riscv_vfmv_v_f_f32m4(scale, vl);
        __riscv_vse32(values + at, __riscv_vfmul(__riscv_vfcvt_f(steps, vl), by, vl), vl);
    }
}

void qx_rvv_dequantize(qx_type type, const void *codes, size_t count, float scale,
                       int32_t zero_point, float *values)
{
    if (qx_strips_take(type)) {
        dequantize_strips(false, type, codes, count, &scale, &zero_point, values);
    } else {
        qx_scalar_dequantize(type, codes, count, scale, zero_point, values);
    }
}

void qx_rvv_dequantize_lanes(qx_type type, const void *codes, size_t count, const float *scales,
                             const int32_t *zero_points, float *values)
{
    if (qx_strips_take(type)) {
        dequantize_strips(true, type, codes, count, scales, zero_points, values);
    } else {
        qx_scalar_dequantize_lanes(type, codes, count, scales, zero_points, values);
    }
}

void qx_rvv_look_up(const uint8_t table[256], const void *input, size_t count, void *output)
{
    for (size_t at = 0, vl = 0; at < count; at += vl) {
        vl = __riscv_vsetvl_e8m8(count - at);
        const vuint8m8_t indices = __riscv_vle8_v_u8m8((const uint8_t *)input + at, vl);
        __riscv_vse8((uint8_t *)output + at, __riscv_vluxei8(table, indices, vl), vl);
    }
}

void qx_rvv_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                       void *output)
{
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (qx_plan_has_table(&plan)) {
        qx_rvv_look_up(requantizer->table, input, count, output);
        return;
    }
    if (!qx_strips_take(plan.input_type) || !qx_strips_take(plan.output_type)) {
        qx_scalar_requantize(requantizer, input, count, output);
        return;
    }
    const qx_strip_range range = qx_strip_range_of(plan.output_type, false);
    for (size_t at = 0, vl = 0; at < count; at += vl) {
        vl = qx_strip_length(count - at);
        vint32m4_t x = qx_load_strip(plan.input_type, input, at, vl);
        x = __riscv_vsub(x, plan.input_zero_point, vl);
        x = qx_rescale_strip(plan.rescaling, x, plan.pair, vl);
        qx_store_strip(range, output, at, __riscv_vsadd(x, plan.output_zero_point, vl), vl);
    }
}
