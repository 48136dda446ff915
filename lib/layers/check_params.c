// Refuses params that come from a caller and that the kernels can't take. Integers only.
#include "core/operations.h"
#include "encoding.h"
#include "layer.h"

qx_status qx_check_filter_encodings(const qx_call *call)
{
    const qx_tensor *filter = &call->inputs[1];
    QX_TRY(qx_check_encodings_of(filter, "filter", call->reason));
    for (size_t c = 0; filter->type != QX_U8 && c < filter->quantization.count; c++) {
        if (qx_zero_point_of(filter, c) != 0) {
            return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "filter",
                             "is signed, so its zero points must be 0");
        }
    }
    return QX_OK;
}

static bool has(const qx_call *call, qx_param param)
{
    return (qx_operation_of(call->op)->params & QX_BIT(param)) != 0;
}

static bool is_zero_point(qx_type type, int64_t code)
{
    return qx_type_in(type, QX_BYTE_TYPES) ? code >= qx_type_min(type) && code <= qx_type_max(type)
                                           : code == 0;
}

static bool offsets_fit(const qx_call *call, const qx_params *params)
{
    const qx_type type = call->inputs[0].type;
    const bool filter_fits = type == QX_U8 ? is_zero_point(QX_U8, -(int64_t)params->filter_offset)
                                           : params->filter_offset == 0;
    return is_zero_point(type, -(int64_t)params->input_offset) &&
           is_zero_point(type, -(int64_t)params->input2_offset) && filter_fits &&
           is_zero_point(call->outputs[0].type, params->output_offset);
}

static bool bounds_fit(const qx_call *call, const qx_params *params)
{
    const qx_type type = call->outputs[0].type;
    return !has(call, QX_PARAM_ACTIVATION_MIN) || type == QX_I32 ||
           (qx_type_min(type) <= params->activation_min &&
            params->activation_min <= params->activation_max &&
            params->activation_max <= qx_type_max(type));
}

static bool padding_fits(const qx_call *call, const qx_params *params)
{
    if (!has(call, QX_PARAM_PADDING_TOP)) {
        return params->padding_top == 0 && params->padding_left == 0;
    }
    const qx_window window =
        qx_op_is_weighted(call->op) ? qx_weighted_shape_of(call).window : qx_pool_window_of(call);
    return params->padding_top == window.along[0].padding / 2 &&
           params->padding_left == window.along[1].padding / 2;
}

static bool is_pair(int32_t multiplier, int32_t shift, int32_t max_shift)
{
    return multiplier >= 0 && shift >= -31 && shift <= max_shift;
}

static bool lists_fit(const qx_call *call, const qx_params *params, int32_t max_shift)
{
    if (!qx_op_is_weighted(call->op) || call->outputs[0].type == QX_I32) {
        return true;
    }
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    bool fit = params->channels == shape.channels;
    for (size_t c = 0; fit && c < shape.channels; c++) {
        fit = qx_profile_scales_in_f32(call->profile)
                  ? params->f32_multipliers != NULL &&
                        (uint32_t)params->f32_multipliers[c] < 0x7f800000
                  : params->multipliers != NULL && params->shifts != NULL &&
                        is_pair(params->multipliers[c], params->shifts[c],
                                shape.wide ? 7 : max_shift);
    }
    return fit;
}

static bool multipliers_fit(const qx_call *call, const qx_params *params)
{
    const int32_t max_shift = call->profile == QX_PROFILE_TFLM_SINGLE ? 30 : INT32_MAX;
    const bool adds = has(call, QX_PARAM_LEFT_SHIFT);
    if (adds && params->left_shift != (call->inputs[0].type == QX_I16 ? 15 : 20)) {
        return false;
    }
    if (has(call, QX_PARAM_CUTOFF)) {
        // Whatever lies within the cutoff must rescale to less than 31 or 15, in 26 or 27 fraction
        // bits.
        const int32_t reach = call->op == QX_OP_SOFTMAX ? INT32_C(31) << 26 : INT32_C(15) << 27;
        const int32_t shift = params->input_shift;
        if (params->cutoff < 0 ||
            (shift > 0 && params->cutoff > (shift > 31 ? 0 : reach >> shift))) {
            return false;
        }
    }
    return is_pair(params->input_multiplier, params->input_shift, adds ? 0 : max_shift) &&
           is_pair(params->input2_multiplier, params->input2_shift, 0) &&
           is_pair(params->output_multiplier, params->output_shift, adds ? 1 : max_shift) &&
           lists_fit(call, params, max_shift);
}

qx_status qx_check_params(const qx_call *call)
{
    qx_reason *reason = call->reason;
    QX_TRY(qx_check_layer_is_built(call));
    if (QX_FLOAT_LAYERS && call->inputs[0].type == QX_F32) {
        QX_TRY(qx_check_filter_scales(call));
        return qx_check_filter_encodings(call);
    }
    if (!qx_call_has_params(call)) {
        return QX_OK;
    }
    const qx_params *params = call->params;
    if (params == NULL || params->size < sizeof *params) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, "params",
                         "are missing, or their size isn't set");
    }
    if (!offsets_fit(call, params)) {
        return qx_refuse(reason, QX_ERROR_ZERO_POINT, "params",
                         "have an offset that its tensor's type doesn't allow");
    }
    if (!bounds_fit(call, params) || !padding_fits(call, params)) {
        return qx_refuse(reason, QX_ERROR_ATTRIBUTE, "params",
                         "have activation bounds outside the output's type, or another padding "
                         "than the window's");
    }
    if (!multipliers_fit(call, params)) {
        return qx_refuse(reason, QX_ERROR_SCALE, "params",
                         "lack a multiplier, or have a multiplier, shift or cutoff out of range");
    }
    return QX_OK;
}
