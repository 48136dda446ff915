// The params of fully_connected, conv2d and depthwise_conv2d.
#include <math.h>

#include "layers.h"

static qx_status check_filter(const evaluation *e)
{
    const qx_tensor *filter = &e->in[1];
    QX_TRY(ref_check_encoding(e, filter, "filter"));
    for (size_t c = 0; filter->type != QX_U8 && c < filter->quantization.count; c++) {
        if (qx_zero_point_of(filter, c) != 0) {
            return ref_refuse(e, QX_ERROR_ZERO_POINT, "filter",
                              "is signed, so its zero points must be 0");
        }
    }
    return QX_OK;
}

static qx_status derive_f32_multipliers(const evaluation *e, qx_params *params, int32_t *lists)
{
    const qx_tensor *filter = &e->in[1];
    for (size_t c = 0; c < params->channels; c++) {
        const double product = ref_fl32(ref_scale_of(&e->in[0], 0) * ref_channel_scale(filter, c));
        const double multiplier = ref_fl32(product / ref_scale_of(&e->out[0], 0));
        if (isinf(multiplier)) {
            return ref_refuse(e, QX_ERROR_SCALE, "filter",
                              "has a scale that makes the multiplier overflow");
        }
        ref_rule(e, multiplier >= 256 || multiplier < 0x1p-32,
                 "every finite f32 multiplier is valid");
        lists[c] = (int32_t)qx_bits_of_f32((float)multiplier);
    }
    params->f32_multipliers = lists;
    return QX_OK;
}

static qx_status derive_pairs(const evaluation *e, bool wide, qx_params *params, int32_t *lists)
{
    const bool per_tensor = qx_has_per_tensor_multiplier(e->call);
    double shared = 0;
    if (per_tensor) {
        QX_TRY(ref_per_tensor_multiplier(e, &e->in[0], &e->in[1], qx_bias_of(e->call), &e->out[0],
                                         &shared));
    }
    // tflm-f64 keeps conv_multiplier's refusals, but not its f32 product.
    const bool f32_product = per_tensor && e->call->profile != QX_PROFILE_TFLM_F64;
    int32_t *shifts = lists + params->channels;
    for (size_t c = 0; c < params->channels; c++) {
        const ref_pair pair = e->steps->fix(
            f32_product ? shared : ref_channel_multiplier(e, &e->in[0], &e->in[1], &e->out[0], c));
        if (wide && pair.shift > 7) {
            return ref_refuse(e, QX_ERROR_SCALE, "filter",
                              "has a scale that makes the multiplier 128 or more, too large for "
                              "64-bit accumulators");
        }
        lists[c] = pair.multiplier;
        shifts[c] = pair.shift;
    }
    params->multipliers = lists;
    params->shifts = shifts;
    return QX_OK;
}

qx_status ref_weighted_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    QX_TRY(check_filter(e));
    if (e->in[0].type == QX_F32) {
        return QX_OK;
    }
    const qx_weighted_shape shape = qx_weighted_shape_of(e->call);
    QX_TRY(ref_begin_params(e, 1, params));
    ref_set_front_padding(e, &shape.window, params);
    params->filter_offset = e->in[1].type == QX_U8 ? -qx_zero_point_of(&e->in[1], 0) : 0;
    if (e->out[0].type == QX_I32 || ref_is_exact(e)) {
        return QX_OK;
    }
    params->channels = shape.channels;
    return qx_profile_scales_in_f32(e->call->profile) ? derive_f32_multipliers(e, params, lists)
                                                      : derive_pairs(e, shape.wide, params, lists);
}
