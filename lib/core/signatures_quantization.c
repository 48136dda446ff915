// The whole check of a layer's call: its shapes, and where its tensors must have how many scales.
#include "core/layers.h"
#include "core/operations.h"
#include "signatures.h"

// One channel with an axis is as good as per tensor.
static qx_status check_one_scale(const qx_tensor *tensor, const char *subject, qx_reason *reason)
{
    return tensor->quantization.count == 1
               ? qx_check_quantized(tensor, QX_INTEGER_TYPES, subject, reason)
               : qx_check_per_tensor(tensor, QX_INTEGER_TYPES, subject, reason);
}

qx_status qx_check_filter_scales(const qx_call *call)
{
    const qx_tensor *filter = &call->inputs[1];
    if (filter->type == QX_U8 || (filter->type == QX_I4 && call->op == QX_OP_FULLY_CONNECTED)) {
        return check_one_scale(filter, "filter", call->reason);
    }
    const int32_t axis = call->op == QX_OP_DEPTHWISE_CONV2D ? 3 : 0;
    const qx_quantization *quantization = &filter->quantization;
    if (quantization->per_channel && quantization->count != 1 && quantization->axis != axis) {
        return qx_refuse(call->reason, QX_ERROR_AXIS, "filter",
                         "has scales on another axis than its output channels'");
    }
    return qx_check_quantized(filter, QX_INTEGER_TYPES, "filter", call->reason);
}

static qx_status check_weighted_scales(const qx_call *call)
{
    QX_TRY(qx_check_filter_scales(call));
    if (call->inputs[0].type == QX_F32) {
        return QX_OK;
    }
    QX_TRY(qx_check_per_tensor(&call->inputs[0], QX_INTEGER_TYPES, "input", call->reason));
    if (call->outputs[0].type == QX_I32) {
        return QX_OK;
    }
    if (qx_bias_of(call) != NULL && qx_has_per_tensor_multiplier(call)) {
        QX_TRY(check_one_scale(qx_bias_of(call), "bias", call->reason));
    }
    return qx_check_per_tensor(&call->outputs[0], QX_INTEGER_TYPES, "output", call->reason);
}

static qx_status check_scale_of(const qx_call *call, const qx_tensor *tensor, const char *subject)
{
    // Codes that are only moved need no scale.
    const bool only_moved = call->op >= QX_OP_PAD && call->op <= QX_OP_CONCATENATION;
    const qx_quantization *quantization = &tensor->quantization;
    if (only_moved && quantization->count == 0 && !quantization->per_channel) {
        return QX_OK;
    }
    return qx_check_per_tensor(tensor, QX_LAYER_TYPES, subject, call->reason);
}

qx_status qx_check_layer(const qx_call *call)
{
    static qx_status (*const check_shapes[QX_OP_COUNT])(const qx_call *) = {
        [QX_OP_FULLY_CONNECTED] = qx_check_weighted,
        [QX_OP_CONV2D] = qx_check_weighted,
        [QX_OP_DEPTHWISE_CONV2D] = qx_check_weighted,
        [QX_OP_ADD] = qx_check_binary,
        [QX_OP_SUB] = qx_check_binary,
        [QX_OP_MUL] = qx_check_binary,
        [QX_OP_AVERAGE_POOL2D] = qx_check_pool,
        [QX_OP_MAX_POOL2D] = qx_check_pool,
        [QX_OP_MEAN] = qx_check_mean,
        [QX_OP_SOFTMAX] = qx_check_curve,
        [QX_OP_LOGISTIC] = qx_check_curve,
        [QX_OP_TANH] = qx_check_curve,
        [QX_OP_PAD] = qx_check_pad,
        [QX_OP_TRANSPOSE] = qx_check_transpose,
        [QX_OP_RESHAPE] = qx_check_reshape,
        [QX_OP_CONCATENATION] = qx_check_concatenation,
    };
    QX_TRY(check_shapes[call->op](call));
    if (qx_op_is_weighted(call->op)) {
        return check_weighted_scales(call);
    }
    for (size_t i = 0; i < call->input_count; i++) {
        QX_TRY(check_scale_of(call, &call->inputs[i], i == 0 ? "input" : "a later input"));
    }
    return check_scale_of(call, &call->outputs[0], "output");
}
