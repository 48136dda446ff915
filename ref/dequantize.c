// dequantize: from codes, and from the two 16-bit floats.
#include <math.h>

#include "evaluation.h"
#include "runtimes.h"

static uint32_t widen_f16(uint32_t half)
{
    const uint32_t sign = half >> 15 << 31;
    const int exponent = (int)(half >> 10 & 0x1f);
    const uint32_t fraction = half & 0x3ff;
    if (exponent == 0x1f) {
        const uint32_t quiet = fraction != 0 ? 0x400000 : 0;
        return sign | 0x7f800000 | quiet | fraction << 13;
    }
    const double magnitude =
        exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);
    return sign | qx_bits_of_f32((float)magnitude);
}

static void widen(const qx_tensor *halves, const qx_tensor *values)
{
    const size_t count = qx_elements_of(halves);
    for (size_t i = 0; i < count; i++) {
        const uint32_t half = (uint32_t)ref_code(halves, i);
        ref_store_code(values, i, halves->type == QX_F16 ? widen_f16(half) : half << 16);
    }
}

qx_status ref_op_dequantize(const evaluation *e)
{
    const qx_tensor *codes = &e->in[0];
    const qx_attrs *attrs = e->call->attrs;
    ref_rule(e, !ref_runtime_dequantizes(e->call->profile, codes),
             "the profile's formula serves every type and axis");
    if (qx_type_in(codes->type, QX_FLOAT_TYPES)) {
        widen(codes, &e->out[0]);
        return QX_OK;
    }
    if (attrs->has_scale_f64) {
        QX_TRY(ref_check_scale(e, attrs->scale_f64, "scale_f64"));
        QX_TRY(ref_check_zero_point(e, codes->type, qx_zero_point_of(codes, 0), "input"));
    } else {
        QX_TRY(ref_check_encoding(e, codes, "input"));
    }

    const qx_layout layout =
        qx_layout_of(codes, codes->quantization.per_channel, codes->quantization.axis);
    const size_t count = qx_elements_of(codes);
    for (size_t i = 0; i < count; i++) {
        const size_t channel = e->steps->index(&layout, i);
        const double scale =
            attrs->has_scale_f64 ? attrs->scale_f64 : e->steps->scale(codes, channel);
        const double product =
            e->steps->decode(ref_code(codes, i), e->steps->zero_point(codes, channel), scale);
        ((float *)e->out[0].data)[i] = (float)ref_note(e, i, "product", product);
    }
    return QX_OK;
}
