// XNNPACK's i8 layers.
#include "xnnpack_layers.h"

#include "core/layers.h"

static float scale_of(const qx_tensor *tensor)
{
    return tensor->quantization.scales[0];
}

enum xnn_status create_xnnpack_weighted(const qx_call *call, xnn_operator_t *operation)
{
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    const qx_tensor *filter = &call->inputs[1];
    const qx_params *params = call->params;
    if (filter->type != QX_I8 || filter->quantization.count != shape.channels) {
        return xnn_status_unsupported_parameter;
    }
    const bool depthwise = call->op == QX_OP_DEPTHWISE_CONV2D;
    const size_t groups = depthwise ? shape.input_channels : 1;
    const qx_slide *down = &shape.window.along[0];
    const qx_slide *across = &shape.window.along[1];
    return xnn_create_convolution2d_nhwc_qc8(
        params->padding_top, across->padding - params->padding_left,
        down->padding - params->padding_top, params->padding_left, down->taps, across->taps,
        down->stride, across->stride, down->dilation, across->dilation, (uint32_t)groups,
        shape.input_channels / groups, shape.channels / groups, shape.input_channels,
        shape.channels, (int8_t)-params->input_offset, scale_of(&call->inputs[0]),
        filter->quantization.scales, filter->data,
        qx_bias_of(call) != NULL ? qx_bias_of(call)->data : NULL, (int8_t)params->output_offset,
        scale_of(&call->outputs[0]), (int8_t)params->activation_min, (int8_t)params->activation_max,
        depthwise ? XNN_FLAG_DEPTHWISE_CONVOLUTION : 0, operation);
}

enum xnn_status bind_xnnpack_weighted(xnn_operator_t operation, const qx_call *call)
{
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    const bool rows = call->op == QX_OP_FULLY_CONNECTED;
    return xnn_setup_convolution2d_nhwc_qc8(
        operation, rows ? 1 : shape.batch, rows ? shape.batch : (size_t)shape.window.along[0].input,
        shape.window.along[1].input, call->inputs[0].data, call->outputs[0].data, NULL);
}

enum xnn_status create_xnnpack_add(const qx_call *call, xnn_operator_t *operation)
{
    const qx_params *params = call->params;
    return xnn_create_add_nd_qs8(
        (int8_t)-params->input_offset, scale_of(&call->inputs[0]), (int8_t)-params->input2_offset,
        scale_of(&call->inputs[1]), (int8_t)params->output_offset, scale_of(&call->outputs[0]),
        (int8_t)params->activation_min, (int8_t)params->activation_max, 0, operation);
}

enum xnn_status bind_xnnpack_add(xnn_operator_t operation, const qx_call *call)
{
    const qx_tensor *in = call->inputs;
    return xnn_setup_add_nd_qs8(operation, in[0].shape.rank, in[0].shape.dims, in[1].shape.rank,
                                in[1].shape.dims, in[0].data, in[1].data, call->outputs[0].data,
                                NULL);
}
