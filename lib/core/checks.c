// Checks of one tensor's structure.
#include "core/checks.h"

#include "core/names.h"

qx_status qx_check_type(const qx_tensor *tensor, qx_types types, const char *subject,
                        qx_reason *reason)
{
    if (!qx_type_in(tensor->type, types)) {
        return qx_refuse(reason, QX_ERROR_TYPE, subject,
                         tensor->type == QX_ABSENT ? "is missing"
                                                   : "has a type that the operation doesn't take");
    }
    return QX_OK;
}

qx_status qx_check_shaped(const qx_tensor *tensor, qx_types types, const qx_shape *shape,
                          const char *subject, qx_reason *reason)
{
    QX_TRY(qx_check_type(tensor, types, subject, reason));
    if (!qx_same_shape(&tensor->shape, shape)) {
        return qx_refuse(reason, QX_ERROR_SHAPE, subject,
                         "has a shape that doesn't fit the other tensors");
    }
    return QX_OK;
}

qx_status qx_check_list(const qx_tensor *tensor, qx_type type, size_t length, const char *subject,
                        qx_reason *reason)
{
    const qx_shape shape = {.rank = 1, .dims = {length}};
    return qx_check_shaped(tensor, QX_ONLY(type), &shape, subject, reason);
}

qx_status qx_check_quantized(const qx_tensor *tensor, qx_types types, const char *subject,
                             qx_reason *reason)
{
    QX_TRY(qx_check_type(tensor, types, subject, reason));
    if (tensor->shape.rank > QX_MAX_RANK) {
        return qx_refuse(reason, QX_ERROR_SHAPE, subject, "has a rank above 8");
    }
    const qx_quantization *quantization = &tensor->quantization;
    if (quantization->per_channel) {
        if (quantization->axis < 0 || (size_t)quantization->axis >= tensor->shape.rank) {
            return qx_refuse(reason, QX_ERROR_AXIS, subject, "has an axis outside its rank");
        }
        if (quantization->count != tensor->shape.dims[quantization->axis]) {
            return qx_refuse(reason, QX_ERROR_SHAPE, subject,
                             "doesn't have one scale for each channel of its axis");
        }
    } else if (quantization->count > 1) {
        return qx_refuse(reason, QX_ERROR_SHAPE, subject, "has several scales and no axis");
    }
    if (quantization->count == 0 ? !quantization->per_channel : quantization->scales == NULL) {
        return qx_refuse(reason, QX_ERROR_SCALE, subject, "has no scale");
    }
    return QX_OK;
}

qx_status qx_check_per_tensor(const qx_tensor *tensor, qx_types types, const char *subject,
                              qx_reason *reason)
{
    if (qx_type_in(tensor->type, types) && tensor->quantization.per_channel) {
        return qx_refuse(reason, QX_ERROR_AXIS, subject,
                         "is per channel, where only per tensor is defined");
    }
    return qx_check_quantized(tensor, types, subject, reason);
}

qx_status qx_check_activation(qx_activation activation, qx_reason *reason)
{
    if ((uint32_t)activation >= qx_activation_names.count) {
        return qx_refuse(reason, QX_ERROR_ATTRIBUTE, "activation", "is unknown");
    }
    return QX_OK;
}

qx_status qx_check_per_tensor_conv(const qx_tensor *input, const qx_tensor *filter,
                                   const qx_tensor *bias, const qx_tensor *output,
                                   qx_reason *reason)
{
    QX_TRY(qx_check_per_tensor(input, QX_INTEGER_TYPES, "input", reason));
    QX_TRY(qx_check_per_tensor(filter, QX_INTEGER_TYPES, "filter", reason));
    if (bias != NULL && bias->type != QX_ABSENT) {
        QX_TRY(qx_check_per_tensor(bias, QX_INTEGER_TYPES, "bias", reason));
    }
    return qx_check_per_tensor(output, QX_INTEGER_TYPES, "output", reason);
}

qx_status qx_check_per_channel_conv(const qx_tensor *input, const qx_tensor *filter,
                                    const qx_tensor *output, size_t channels, qx_reason *reason)
{
    QX_TRY(qx_check_per_tensor(input, QX_ACTIVATION_TYPES, "input", reason));
    QX_TRY(qx_check_quantized(filter, QX_INTEGER_TYPES, "filter", reason));
    QX_TRY(qx_check_per_tensor(output, QX_ACTIVATION_TYPES, "output", reason));
    if (filter->quantization.count == 1) {
        return QX_OK;
    }
    if (input->type == QX_U8 || !qx_type_in(filter->type, QX_ONLY(QX_I8) | QX_ONLY(QX_I4))) {
        return qx_refuse(reason, QX_ERROR_TYPE, "filter",
                         "is per channel, which needs an i8 or i4 filter and an i8 or i16 input");
    }
    if (filter->quantization.count != channels) {
        return qx_refuse(reason, QX_ERROR_SHAPE, "filter",
                         "has neither one scale nor one for each output channel");
    }
    return QX_OK;
}

qx_layout qx_layout_of(const qx_tensor *tensor, bool per_channel, int32_t axis)
{
    qx_layout layout = {.outer = 1, .channels = 1, .inner = qx_elements_of(tensor)};
    if (per_channel) {
        (void)qx_layout_of_axis(&tensor->shape, axis, &layout);
    }
    return layout;
}
