// XNNPACK's weighted layers. It derives its own multipliers from the scales.
#include "xnnpack_layers.h"

#include "qexact/shape.h"

// What every operator takes, whatever its type.
typedef struct operands {
    float input_scale;
    float output_scale;
    const float *filter_scales;
    const void *filter;
    const int32_t *bias;
    void *output;
} operands;

// Pairs are height, then width.
typedef struct geometry {
    size_t batch;
    size_t size[2];
    uint32_t taps[2];
    uint32_t before[2];
    uint32_t after[2];
    size_t input_channels;
    size_t channels;
} geometry;

static operands operands_of(const qx_call *call)
{
    const bool has_bias = call->input_count > 2 && call->inputs[2].type != QX_ABSENT;
    return (operands){
        .input_scale = call->inputs[0].quantization.scales[0],
        .output_scale = call->outputs[0].quantization.scales[0],
        .filter_scales = call->inputs[1].quantization.scales,
        .filter = call->inputs[1].data,
        .bias = has_bias ? call->inputs[2].data : NULL,
        .output = call->outputs[0].data,
    };
}

static geometry geometry_of_convolution(const qx_call *call)
{
    const size_t *x = call->inputs[0].shape.dims;
    const size_t *y = call->outputs[0].shape.dims;
    geometry g = {
        .batch = x[0],
        .before = {(uint32_t)call->params->padding_top, (uint32_t)call->params->padding_left},
        .input_channels = x[3],
        .channels = y[3],
    };
    for (size_t i = 0; i < 2; i++) {
        g.size[i] = x[i + 1];
        g.taps[i] = (uint32_t)call->inputs[1].shape.dims[i + 1];
        const int64_t last = ((int64_t)y[i + 1] - 1) * call->attrs->stride[i] +
                             ((int64_t)g.taps[i] - 1) * call->attrs->dilation[i] - g.before[i];
        g.after[i] = last < (int64_t)g.size[i] ? 0 : (uint32_t)(last + 1 - (int64_t)g.size[i]);
    }
    return g;
}

// The three kinds of convolution open with the same fifteen arguments, and are bound alike.
#define WINDOW                                                                                     \
    g->before[0], g->after[1], g->after[0], g->before[1], g->taps[0], g->taps[1], a->stride[0],    \
        a->stride[1], a->dilation[0], a->dilation[1], groups, g->input_channels / groups,          \
        g->channels / groups, g->input_channels, g->channels
#define IMAGES *operation, g->batch, g->size[0], g->size[1], input, o.output, NULL

static enum xnn_status convolve(const qx_call *call, const geometry *g, const void *input,
                                xnn_operator_t *operation)
{
    const operands o = operands_of(call);
    const qx_attrs *a = call->attrs;
    const qx_params *p = call->params;
    const bool depthwise = call->op == QX_OP_DEPTHWISE_CONV2D;
    const uint32_t groups = depthwise && g->input_channels != 0 ? (uint32_t)g->input_channels : 1;
    const uint32_t flags = depthwise ? XNN_FLAG_DEPTHWISE_CONVOLUTION : 0;
    enum xnn_status status = xnn_status_success;
    if (call->inputs[0].type == QX_U8) {
        status = xnn_create_convolution2d_nhwc_qu8(
            WINDOW, (uint8_t)-p->input_offset, o.input_scale, (uint8_t)-p->filter_offset,
            o.filter_scales[0], o.filter, o.bias, (uint8_t)p->output_offset, o.output_scale,
            (uint8_t)p->activation_min, (uint8_t)p->activation_max, flags, operation);
        return status != xnn_status_success ? status : xnn_setup_convolution2d_nhwc_qu8(IMAGES);
    }
    if (call->inputs[1].quantization.count == 1) {
        status = xnn_create_convolution2d_nhwc_qs8(
            WINDOW, (int8_t)-p->input_offset, o.input_scale, o.filter_scales[0], o.filter, o.bias,
            (int8_t)p->output_offset, o.output_scale, (int8_t)p->activation_min,
            (int8_t)p->activation_max, flags, operation);
        return status != xnn_status_success ? status : xnn_setup_convolution2d_nhwc_qs8(IMAGES);
    }
    status = xnn_create_convolution2d_nhwc_qc8(
        WINDOW, (int8_t)-p->input_offset, o.input_scale, o.filter_scales, o.filter, o.bias,
        (int8_t)p->output_offset, o.output_scale, (int8_t)p->activation_min,
        (int8_t)p->activation_max, flags, operation);
    return status != xnn_status_success ? status : xnn_setup_convolution2d_nhwc_qc8(IMAGES);
}

enum xnn_status build_convolution(const qx_call *call, const void *input, xnn_operator_t *operation)
{
    const geometry g = geometry_of_convolution(call);
    return convolve(call, &g, input, operation);
}

enum xnn_status build_fully_connected(const qx_call *call, const void *input,
                                      xnn_operator_t *operation)
{
    const size_t channels = call->inputs[1].shape.dims[0];
    const size_t depth = call->inputs[1].shape.dims[1];
    size_t count = 0;
    if (depth == 0 || qx_element_count(&call->inputs[0].shape, &count) != QX_OK) {
        return xnn_status_unsupported_parameter;
    }
    const size_t rows = count / depth;
    if (call->inputs[1].quantization.count != 1) {
        // Only its convolutions take a scale for each channel.
        const geometry g = {1, {rows, 1}, {1, 1}, {0, 0}, {0, 0}, depth, channels};
        return convolve(call, &g, input, operation);
    }
    const operands o = operands_of(call);
    const qx_params *p = call->params;
    enum xnn_status status = xnn_status_success;
    if (call->inputs[0].type == QX_U8) {
        status = xnn_create_fully_connected_nc_qu8(
            depth, channels, depth, channels, (uint8_t)-p->input_offset, o.input_scale,
            (uint8_t)-p->filter_offset, o.filter_scales[0], o.filter, o.bias,
            (uint8_t)p->output_offset, o.output_scale, (uint8_t)p->activation_min,
            (uint8_t)p->activation_max, 0, operation);
        return status != xnn_status_success
                   ? status
                   : xnn_setup_fully_connected_nc_qu8(*operation, rows, input, o.output, NULL);
    }
    status = xnn_create_fully_connected_nc_qs8(
        depth, channels, depth, channels, (int8_t)-p->input_offset, o.input_scale,
        o.filter_scales[0], o.filter, o.bias, (int8_t)p->output_offset, o.output_scale,
        (int8_t)p->activation_min, (int8_t)p->activation_max, 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_fully_connected_nc_qs8(*operation, rows, input, o.output, NULL);
}
