// The typed functions that prepare layers. Each names only its own kind, so that a linker can drop
// the others.
#include "backend.h"
#include "core/operations.h"
#include "layer.h"

static qx_status check_constants(const qx_call *call)
{
    for (size_t i = qx_running_inputs(call); i < call->input_count; i++) {
        if (call->inputs[i].data == NULL && qx_elements_of(&call->inputs[i]) != 0) {
            return qx_refuse(call->reason, QX_ERROR_ARGUMENT, i == 1 ? "filter" : "bias",
                             "has no data");
        }
    }
    return QX_OK;
}

static qx_status prepare_layer(const qx_context *context, qx_layer *layer, qx_op op,
                               const qx_layer_kind *kind, const qx_tensor *inputs,
                               size_t input_count, const qx_tensor *output)
{
    static const qx_attrs defaults = QX_ATTRS_INIT;
    if (layer == NULL || layer->size < sizeof *layer) {
        return QX_ERROR_ARGUMENT;
    }
    if (layer->memory != NULL && layer->memory_size >= sizeof(void *)) {
        memset(layer->memory, 0, sizeof(void *)); // whatever was prepared here no longer runs
    }
    if (!qx_context_is_set_up(context)) {
        return qx_refuse(&layer->reason, QX_ERROR_ARGUMENT, "context", "wasn't set up");
    }
    if (layer->profile == QX_PROFILE_EXACT) {
        return qx_refuse(&layer->reason, QX_UNSUPPORTED, "profile", "is the reference's alone");
    }
    const qx_call call = {
        .size = sizeof call,
        .op = op,
        .profile = layer->profile,
        .attrs = layer->attrs != NULL ? layer->attrs : &defaults,
        .params = layer->params,
        .input_count = input_count,
        .inputs = inputs,
        .output_count = 1,
        .outputs = output,
        .reason = &layer->reason,
    };
    QX_TRY(qx_check_call_frame(&call, false));
    QX_TRY(kind->check(&call));
    QX_TRY(check_constants(&call));
    QX_TRY(qx_check_params(&call));

    const qx_layer_sizes sizes = qx_frame_sizes(kind, context, &call);
    layer->memory_needed = qx_add_sizes(sizes.plan_bytes, sizes.scratch_bytes);
    if (layer->memory == NULL || (uintptr_t)layer->memory % QX_MEMORY_ALIGNMENT != 0 ||
        layer->memory_size < layer->memory_needed) {
        return qx_refuse(&layer->reason, QX_ERROR_MEMORY, "memory",
                         "is misaligned, or smaller than memory_needed");
    }
    qx_frame_prepare(kind, context, &call, layer->memory, (char *)layer->memory + sizes.plan_bytes);
    return QX_OK;
}

static qx_tensor or_absent(const qx_tensor *tensor)
{
    return tensor != NULL ? *tensor : (qx_tensor){.type = QX_ABSENT};
}

qx_status qx_fully_connected_prepare(const qx_context *context, qx_layer *layer,
                                     const qx_tensor *input, const qx_tensor *filter,
                                     const qx_tensor *bias, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(input), or_absent(filter), or_absent(bias)};
    return prepare_layer(context, layer, QX_OP_FULLY_CONNECTED, &qx_fully_connected_kind, inputs, 3,
                         output);
}

qx_status qx_conv2d_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                            const qx_tensor *filter, const qx_tensor *bias, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(input), or_absent(filter), or_absent(bias)};
    return prepare_layer(context, layer, QX_OP_CONV2D, &qx_conv2d_kind, inputs, 3, output);
}

qx_status qx_depthwise_conv2d_prepare(const qx_context *context, qx_layer *layer,
                                      const qx_tensor *input, const qx_tensor *filter,
                                      const qx_tensor *bias, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(input), or_absent(filter), or_absent(bias)};
    return prepare_layer(context, layer, QX_OP_DEPTHWISE_CONV2D, &qx_depthwise_conv2d_kind, inputs,
                         3, output);
}

qx_status qx_add_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                         const qx_tensor *second, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(first), or_absent(second)};
    return prepare_layer(context, layer, QX_OP_ADD, &qx_binary_kind, inputs, 2, output);
}

qx_status qx_sub_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                         const qx_tensor *second, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(first), or_absent(second)};
    return prepare_layer(context, layer, QX_OP_SUB, &qx_binary_kind, inputs, 2, output);
}

qx_status qx_mul_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                         const qx_tensor *second, const qx_tensor *output)
{
    const qx_tensor inputs[] = {or_absent(first), or_absent(second)};
    return prepare_layer(context, layer, QX_OP_MUL, &qx_binary_kind, inputs, 2, output);
}

qx_status qx_average_pool2d_prepare(const qx_context *context, qx_layer *layer,
                                    const qx_tensor *input, const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_AVERAGE_POOL2D, &qx_pool_kind, input, 1, output);
}

qx_status qx_max_pool2d_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_MAX_POOL2D, &qx_pool_kind, input, 1, output);
}

qx_status qx_mean_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                          const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_MEAN, &qx_mean_kind, input, 1, output);
}

qx_status qx_softmax_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_SOFTMAX, &qx_softmax_kind, input, 1, output);
}

qx_status qx_logistic_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                              const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_LOGISTIC, &qx_curve_kind, input, 1, output);
}

qx_status qx_tanh_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                          const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_TANH, &qx_curve_kind, input, 1, output);
}

qx_status qx_pad_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                         const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_PAD, &qx_pad_kind, input, 1, output);
}

qx_status qx_transpose_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                               const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_TRANSPOSE, &qx_transpose_kind, input, 1, output);
}

qx_status qx_reshape_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_RESHAPE, &qx_reshape_kind, input, 1, output);
}

qx_status qx_concatenation_prepare(const qx_context *context, qx_layer *layer,
                                   const qx_tensor *inputs, size_t input_count,
                                   const qx_tensor *output)
{
    return prepare_layer(context, layer, QX_OP_CONCATENATION, &qx_concatenation_kind, inputs,
                         input_count, output);
}
