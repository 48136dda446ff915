// The table of operations.
#include "core/operations.h"

#include "core/checks.h"
#include "signatures.h"

#define TFLM (QX_BIT(QX_PROFILE_TFLM) | QX_BIT(QX_PROFILE_TFLM_SINGLE))
#define XNNPACK QX_BIT(QX_PROFILE_XNNPACK)
#define EXACT QX_BIT(QX_PROFILE_EXACT)
#define TFLM_F64 QX_BIT(QX_PROFILE_TFLM_F64)
#define CONVERSION ((QX_BIT(QX_PROFILE_COUNT) - 1) & ~TFLM_F64)
#define LAYER (TFLM | EXACT)
#define WEIGHTED (LAYER | TFLM_F64 | XNNPACK | QX_BIT(QX_PROFILE_ONNX))

#define ATTR(name) QX_BIT(QX_ATTR_##name)
#define SUM_ATTRS (ATTR(ACTIVATION) | ATTR(ACCUMULATOR))
#define CONV_ATTRS (SUM_ATTRS | ATTR(PADDING) | ATTR(STRIDE) | ATTR(DILATION))
#define POOL_ATTRS (ATTR(ACTIVATION) | ATTR(PADDING) | ATTR(STRIDE) | ATTR(WINDOW))

#define PARAM(name) QX_BIT(QX_PARAM_##name)
#define BOUNDS (PARAM(ACTIVATION_MIN) | PARAM(ACTIVATION_MAX))
#define FRONT (PARAM(PADDING_TOP) | PARAM(PADDING_LEFT))
#define OFFSETS (PARAM(INPUT_OFFSET) | PARAM(OUTPUT_OFFSET))
#define INPUT_PAIR (PARAM(INPUT_MULTIPLIER) | PARAM(INPUT_SHIFT))
#define SUM_PARAMS                                                                                 \
    (OFFSETS | BOUNDS | PARAM(FILTER_OFFSET) | PARAM(MULTIPLIERS) | PARAM(SHIFTS) |                \
     PARAM(F32_MULTIPLIERS))
#define MEAN_PARAMS (OFFSETS | BOUNDS | PARAM(OUTPUT_MULTIPLIER) | PARAM(OUTPUT_SHIFT))
#define MUL_PARAMS (MEAN_PARAMS | PARAM(INPUT2_OFFSET))
#define ADD_PARAMS                                                                                 \
    (MUL_PARAMS | INPUT_PAIR | PARAM(INPUT2_MULTIPLIER) | PARAM(INPUT2_SHIFT) | PARAM(LEFT_SHIFT))
#define SOFTMAX_PARAMS (INPUT_PAIR | PARAM(CUTOFF))
#define CURVE_PARAMS (SOFTMAX_PARAMS | PARAM(INPUT_OFFSET))

// clang-format off
static const qx_operation operations[QX_OP_COUNT] = {
    // name, profiles, attributes, inputs (least, most), outputs, described inputs, check, params
    [QX_OP_QUANTIZE] =
        {"quantize", CONVERSION, ATTR(NARROW), 1, 1, 1, 0, qx_check_quantize, 0},
    [QX_OP_QUANTIZE_SYMMETRIC] =
        {"quantize_symmetric", TFLM, ATTR(AXIS), 1, 1, 2, 0, qx_check_quantize_symmetric, 0},
    [QX_OP_CHOOSE_SCALE] =
        {"choose_scale", TFLM, ATTR(NARROW), 2, 2, 2, QX_BIT(1), qx_check_choose_scale, 0},
    [QX_OP_DEQUANTIZE] =
        {"dequantize", CONVERSION, ATTR(SCALE_F64), 1, 1, 1, 0, qx_check_dequantize, 0},
    [QX_OP_REQUANTIZE] =
        {"requantize", TFLM | XNNPACK | EXACT, 0, 1, 1, 1, 0, qx_check_requantize, 0},
    [QX_OP_QUANTIZE_MULTIPLIER] =
        {"quantize_multiplier", TFLM, 0, 1, 1, 2, 0, qx_check_quantize_multiplier, 0},
    [QX_OP_RESCALE] =
        {"rescale", TFLM, 0, 3, 3, 1, 0, qx_check_rescale, 0},
    [QX_OP_ACTIVATION_RANGE] =
        {"activation_range", TFLM, ATTR(ACTIVATION), 1, 1, 1, 0x1, qx_check_activation_range, 0},
    [QX_OP_CONV_MULTIPLIER] =
        {"conv_multiplier", TFLM, 0, 4, 4, 1, 0xf, qx_check_conv_multiplier, 0},
    [QX_OP_CONV_PARAMS] =
        {"conv_params", TFLM, ATTR(ACTIVATION) | ATTR(CHANNELS), 4, 4, 3, 0xf, qx_check_conv_params, 0},
    [QX_OP_BROADCAST_SHAPE] =
        {"broadcast_shape", TFLM, 0, 2, 2, 1, 0x3, qx_check_broadcast_shape, 0},
    [QX_OP_FULLY_CONNECTED] =
        {"fully_connected", WEIGHTED, SUM_ATTRS, 2, 3, 1, 0, qx_check_layer, SUM_PARAMS},
    [QX_OP_CONV2D] =
        {"conv2d", WEIGHTED, CONV_ATTRS, 2, 3, 1, 0, qx_check_layer, SUM_PARAMS | FRONT},
    [QX_OP_DEPTHWISE_CONV2D] =
        {"depthwise_conv2d", WEIGHTED, CONV_ATTRS, 2, 3, 1, 0, qx_check_layer, SUM_PARAMS | FRONT},
    [QX_OP_ADD] =
        {"add", LAYER, ATTR(ACTIVATION), 2, 2, 1, 0, qx_check_layer, ADD_PARAMS},
    [QX_OP_SUB] =
        {"sub", LAYER | TFLM_F64, ATTR(ACTIVATION), 2, 2, 1, 0, qx_check_layer, ADD_PARAMS},
    [QX_OP_MUL] =
        {"mul", LAYER, ATTR(ACTIVATION), 2, 2, 1, 0, qx_check_layer, MUL_PARAMS},
    [QX_OP_AVERAGE_POOL2D] =
        {"average_pool2d", LAYER, POOL_ATTRS, 1, 1, 1, 0, qx_check_layer, BOUNDS | FRONT},
    [QX_OP_MAX_POOL2D] =
        {"max_pool2d", LAYER, POOL_ATTRS, 1, 1, 1, 0, qx_check_layer, BOUNDS | FRONT},
    [QX_OP_MEAN] =
        {"mean", LAYER, ATTR(AXES), 1, 1, 1, 0, qx_check_layer, MEAN_PARAMS},
    [QX_OP_SOFTMAX] =
        {"softmax", LAYER, ATTR(BETA), 1, 1, 1, 0, qx_check_layer, SOFTMAX_PARAMS},
    [QX_OP_LOGISTIC] =
        {"logistic", LAYER, 0, 1, 1, 1, 0, qx_check_layer, CURVE_PARAMS},
    [QX_OP_TANH] =
        {"tanh", LAYER, 0, 1, 1, 1, 0, qx_check_layer, CURVE_PARAMS},
    [QX_OP_PAD] =
        {"pad", LAYER, ATTR(PADDINGS), 1, 1, 1, 0, qx_check_layer, PARAM(OUTPUT_OFFSET)},
    [QX_OP_TRANSPOSE] =
        {"transpose", LAYER, ATTR(PERM), 1, 1, 1, 0, qx_check_layer, 0},
    [QX_OP_RESHAPE] =
        {"reshape", LAYER, 0, 1, 1, 1, 0, qx_check_layer, 0},
    [QX_OP_CONCATENATION] =
        {"concatenation", LAYER, ATTR(AXIS), 1, QX_MAX_INPUTS, 1, 0, qx_check_layer, 0},
};
// clang-format on

const qx_operation *qx_operation_of(qx_op op)
{
    return (uint32_t)op < QX_OP_COUNT ? &operations[op] : NULL;
}

const char *qx_op_name(qx_op op)
{
    const qx_operation *operation = qx_operation_of(op);
    return operation != NULL ? operation->name : "unknown";
}

int32_t qx_op_named(const char *name)
{
    for (int32_t op = 0; op < QX_OP_COUNT; op++) {
        if (qx_same_text(operations[op].name, name)) {
            return op;
        }
    }
    return -1;
}

bool qx_op_has_profile(qx_op op, qx_profile profile)
{
    const qx_operation *operation = qx_operation_of(op);
    return operation != NULL && (uint32_t)profile < QX_PROFILE_COUNT &&
           (operation->profiles & QX_BIT(profile)) != 0;
}

qx_profile qx_op_profile_in_model(qx_op op, qx_profile of_model)
{
    return of_model == QX_PROFILE_TFLM_F64 && !qx_op_has_profile(op, of_model) ? QX_PROFILE_TFLM
                                                                               : of_model;
}

bool qx_op_reads_data(qx_op op, size_t input)
{
    const qx_operation *operation = qx_operation_of(op);
    return operation != NULL && (input >= 32 || (operation->described_inputs & QX_BIT(input)) == 0);
}

static qx_status check_arguments(const qx_call *call)
{
    qx_reason *reason = call->reason;
    const qx_operation *operation = qx_operation_of(call->op);
    if (operation == NULL) {
        return qx_refuse(reason, QX_UNSUPPORTED, "operation", "is unknown");
    }
    if (!qx_op_has_profile(call->op, call->profile)) {
        return qx_refuse(reason, QX_UNSUPPORTED, "profile", "doesn't define this operation");
    }
    if (call->attrs == NULL || call->attrs->size < sizeof(qx_attrs)) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, "attrs", "must start from QX_ATTRS_INIT");
    }
    if (call->inputs == NULL || call->input_count < operation->min_inputs ||
        call->input_count > operation->max_inputs) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, "inputs", "are too few or too many");
    }
    if (call->outputs == NULL || call->output_count != operation->outputs) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, "outputs", "are too few or too many");
    }
    return QX_OK;
}

static qx_status check_storage(const qx_tensor *tensor, bool has_data, bool with_data,
                               const char *subject, qx_reason *reason)
{
    if (tensor->type == QX_ABSENT) {
        return QX_OK;
    }
    if (tensor->shape.rank > QX_MAX_RANK) {
        return qx_refuse(reason, QX_ERROR_SHAPE, subject, "has a rank above 8");
    }
    if (!has_data) {
        return QX_OK;
    }
    size_t bytes = 0;
    const qx_status status = qx_byte_count(tensor->type, &tensor->shape, &bytes);
    if (status != QX_OK) {
        return qx_refuse(reason, status, subject,
                         status == QX_ERROR_TYPE ? "has an unknown type"
                                                 : "has more elements than memory can hold");
    }
    if (with_data && bytes != 0 && tensor->data == NULL) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, subject, "has no data");
    }
    return QX_OK;
}

qx_status qx_check_call_frame(const qx_call *call, bool with_data)
{
    if (call == NULL || call->size < sizeof(qx_call)) {
        return QX_ERROR_ARGUMENT;
    }
    QX_TRY(check_arguments(call));
    for (size_t i = 0; i < call->input_count; i++) {
        QX_TRY(check_storage(&call->inputs[i], qx_op_reads_data(call->op, i), with_data, "input",
                             call->reason));
    }
    for (size_t i = 0; i < call->output_count; i++) {
        QX_TRY(check_storage(&call->outputs[i], true, with_data, "output", call->reason));
    }
    return QX_OK;
}

qx_status qx_check_call(const qx_call *call)
{
    QX_TRY(qx_check_call_frame(call, true));
    return operations[call->op].check(call);
}
