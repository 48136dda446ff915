// The table of operations.
#include "core/operations.h"

#include "core/checks.h"
#include "signatures.h"

#define TFLM (QX_BIT(QX_PROFILE_TFLM) | QX_BIT(QX_PROFILE_TFLM_SINGLE))
#define XNNPACK QX_BIT(QX_PROFILE_XNNPACK)
#define EXACT QX_BIT(QX_PROFILE_EXACT)
#define EVERY (QX_BIT(QX_PROFILE_COUNT) - 1)
#define ATTR(name) QX_BIT(QX_ATTR_##name)

// clang-format off
static const qx_operation operations[QX_OP_COUNT] = {
    // name, profiles, attributes, inputs (least, most), outputs, described inputs, check
    [QX_OP_QUANTIZE] =
        {"quantize", EVERY, ATTR(NARROW), 1, 1, 1, 0, qx_check_quantize},
    [QX_OP_QUANTIZE_SYMMETRIC] =
        {"quantize_symmetric", TFLM, ATTR(AXIS), 1, 1, 2, 0, qx_check_quantize_symmetric},
    [QX_OP_CHOOSE_SCALE] =
        {"choose_scale", TFLM, ATTR(NARROW), 2, 2, 2, QX_BIT(1), qx_check_choose_scale},
    [QX_OP_DEQUANTIZE] =
        {"dequantize", EVERY, ATTR(SCALE_F64), 1, 1, 1, 0, qx_check_dequantize},
    [QX_OP_REQUANTIZE] =
        {"requantize", TFLM | XNNPACK | EXACT, 0, 1, 1, 1, 0, qx_check_requantize},
    [QX_OP_QUANTIZE_MULTIPLIER] =
        {"quantize_multiplier", TFLM, 0, 1, 1, 2, 0, qx_check_quantize_multiplier},
    [QX_OP_RESCALE] =
        {"rescale", TFLM, 0, 3, 3, 1, 0, qx_check_rescale},
    [QX_OP_ACTIVATION_RANGE] =
        {"activation_range", TFLM, ATTR(ACTIVATION), 1, 1, 1, 0x1, qx_check_activation_range},
    [QX_OP_CONV_MULTIPLIER] =
        {"conv_multiplier", TFLM, 0, 4, 4, 1, 0xf, qx_check_conv_multiplier},
    [QX_OP_CONV_PARAMS] =
        {"conv_params", TFLM, ATTR(ACTIVATION) | ATTR(CHANNELS), 4, 4, 3, 0xf, qx_check_conv_params},
    [QX_OP_BROADCAST_SHAPE] =
        {"broadcast_shape", TFLM, 0, 2, 2, 1, 0x3, qx_check_broadcast_shape},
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

bool qx_op_reads_data(qx_op op, size_t input)
{
    const qx_operation *operation = qx_operation_of(op);
    return operation != NULL && (input >= 32 || (operation->described_inputs & QX_BIT(input)) == 0);
}

static qx_status check_frame(const qx_call *call)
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

static qx_status check_storage(const qx_tensor *tensor, bool has_data, const char *subject,
                               qx_reason *reason)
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
    if (bytes != 0 && tensor->data == NULL) {
        return qx_refuse(reason, QX_ERROR_ARGUMENT, subject, "has no data");
    }
    return QX_OK;
}

qx_status qx_check_call(const qx_call *call)
{
    if (call == NULL || call->size < sizeof(qx_call)) {
        return QX_ERROR_ARGUMENT;
    }
    QX_TRY(check_frame(call));
    for (size_t i = 0; i < call->input_count; i++) {
        QX_TRY(
            check_storage(&call->inputs[i], qx_op_reads_data(call->op, i), "input", call->reason));
    }
    for (size_t i = 0; i < call->output_count; i++) {
        QX_TRY(check_storage(&call->outputs[i], true, "output", call->reason));
    }
    return operations[call->op].check(call);
}
