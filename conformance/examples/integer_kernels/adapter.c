// The whole port of those kernels. It copies integers out of the call's params and never looks at a
// scale, so it needs no floating point.
#include <qexact/port.h>

#include "kernels.h"

static int32_t count_of(const qx_shape *shape, size_t rank)
{
    size_t count = 1;
    for (size_t d = 0; d < rank; d++) {
        count *= shape->dims[d];
    }
    return (int32_t)count;
}

static nn_dims dims_of(const qx_tensor *tensor)
{
    const size_t *dims = tensor->shape.dims;
    return (nn_dims){(int32_t)dims[0], (int32_t)dims[1], (int32_t)dims[2], (int32_t)dims[3]};
}

static nn_conv_params conv_params_of(const qx_call *call)
{
    const qx_params *params = call->params;
    const qx_attrs *attrs = call->attrs;
    return (nn_conv_params){
        .input_offset = params->input_offset,
        .output_offset = params->output_offset,
        .stride = {attrs->stride[0], attrs->stride[1]},
        .padding = {params->padding_top, params->padding_left},
        .dilation = {attrs->dilation[0], attrs->dilation[1]},
        .activation = {params->activation_min, params->activation_max},
    };
}

static void run_weighted(const qx_call *call)
{
    const qx_tensor *in = call->inputs;
    const qx_tensor *out = call->outputs;
    const nn_conv_params params = conv_params_of(call);
    const nn_per_channel_quant_params quant = {call->params->multipliers, call->params->shifts};
    const int32_t *bias = call->input_count > 2 ? in[2].data : NULL;
    if (call->op == QX_OP_FULLY_CONNECTED) {
        const int32_t rows = count_of(&out->shape, out->shape.rank - 1);
        const nn_dims input = {rows, 1, 1, (int32_t)in[1].shape.dims[1]};
        const nn_dims output = {rows, 1, 1, (int32_t)in[1].shape.dims[0]};
        nn_fully_connected_s8(&params, &quant, &input, in[0].data, in[1].data, bias, &output,
                              out->data);
        return;
    }
    const nn_dims dims[] = {dims_of(&in[0]), dims_of(&in[1]), dims_of(out)};
    (call->op == QX_OP_CONV2D ? nn_convolve_s8 : nn_depthwise_conv_s8)(
        &params, &quant, &dims[0], in[0].data, &dims[1], in[1].data, bias, &dims[2], out->data);
}

static qx_status run_add(const qx_call *call)
{
    const qx_tensor *in = call->inputs;
    const qx_params *p = call->params;
    const int32_t count = count_of(&call->outputs->shape, call->outputs->shape.rank);
    if (count_of(&in[0].shape, in[0].shape.rank) != count ||
        count_of(&in[1].shape, in[1].shape.rank) != count) {
        return QX_UNSUPPORTED; // the kernel doesn't broadcast
    }
    const nn_operand first = {in[0].data, p->input_offset, p->input_multiplier, p->input_shift};
    const nn_operand second = {in[1].data, p->input2_offset, p->input2_multiplier, p->input2_shift};
    nn_elementwise_add_s8(&first, &second, p->left_shift, call->outputs->data, p->output_offset,
                          p->output_multiplier, p->output_shift,
                          (nn_activation){p->activation_min, p->activation_max}, count);
    return QX_OK;
}

static void run_average_pool(const qx_call *call)
{
    const nn_conv_params params = conv_params_of(call);
    const nn_dims dims[] = {dims_of(call->inputs),
                            {1, call->attrs->window[0], call->attrs->window[1], 1},
                            dims_of(call->outputs)};
    nn_avgpool_s8(&params, &dims[0], call->inputs->data, &dims[1], &dims[2], call->outputs->data);
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    // A call without params is no integer layer, or is one that a runtime refuses before its
    // kernels see it. The two profiles differ only in their params.
    const bool is_tflm = call->profile == QX_PROFILE_TFLM || call->profile == QX_PROFILE_TFLM_F64;
    if (call->params == NULL || !is_tflm || call->outputs->type != QX_I8) {
        return QX_UNSUPPORTED;
    }
    switch (call->op) {
    case QX_OP_FULLY_CONNECTED:
    case QX_OP_CONV2D:
    case QX_OP_DEPTHWISE_CONV2D:
        // The kernels take symmetric i8 weights, and no groups.
        if (call->inputs[1].type != QX_I8 || call->params->filter_offset != 0 ||
            (call->op == QX_OP_CONV2D &&
             call->inputs[1].shape.dims[3] != call->inputs[0].shape.dims[3])) {
            return QX_UNSUPPORTED;
        }
        run_weighted(call);
        return QX_OK;
    case QX_OP_ADD:
        return run_add(call);
    case QX_OP_AVERAGE_POOL2D:
        run_average_pool(call);
        return QX_OK;
    default:
        return QX_UNSUPPORTED;
    }
}

const qx_port *qx_port_entry(void)
{
    static const qx_port port = {
        .size = sizeof port,
        .abi_version = QX_PORT_ABI_VERSION,
        .name = "integer-kernels",
        .thread_safe = true,
        .run = run,
    };
    return &port;
}
