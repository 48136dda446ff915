// A port of XNNPACK's operators, through the interface of 2022 that Debian 12 ships.
#include <string.h>
#include <xnnpack.h>

#include "qexact/port.h"
#include "qexact/shape.h"
#include "xnnpack_layers.h"

// Creates the operator, and binds it to `input` and the call's output.
typedef enum xnn_status build_function(const qx_call *call, const void *input,
                                       xnn_operator_t *operation);

static size_t count_of(const qx_tensor *tensor)
{
    size_t count = 0;
    return qx_element_count(&tensor->shape, &count) == QX_OK ? count : 0;
}

static size_t bytes_of(const qx_tensor *tensor)
{
    size_t bytes = 0;
    return qx_byte_count(tensor->type, &tensor->shape, &bytes) == QX_OK ? bytes : 0;
}

static float scale_of(const qx_tensor *codes)
{
    return codes->quantization.scales[0];
}

static int32_t zero_point_of(const qx_tensor *codes)
{
    return codes->quantization.zero_points != NULL ? codes->quantization.zero_points[0] : 0;
}

// Whether XNNPACK's arguments can express the tensor's scale and zero point.
static bool is_expressible(const qx_tensor *tensor)
{
    if (tensor->type != QX_I8 && tensor->type != QX_U8) {
        return true;
    }
    const qx_quantization *encoding = &tensor->quantization;
    const int32_t lowest = tensor->type == QX_I8 ? INT8_MIN : 0;
    return !encoding->per_channel && encoding->count == 1 && encoding->scales != NULL &&
           zero_point_of(tensor) >= lowest && zero_point_of(tensor) <= lowest + UINT8_MAX;
}

static enum xnn_status quantize_i8(const qx_call *call, const void *input,
                                   xnn_operator_t *operation)
{
    const qx_tensor *y = &call->outputs[0];
    const enum xnn_status status =
        xnn_create_convert_nc_f32_qs8(1, 1, 1, scale_of(y), (int8_t)zero_point_of(y),
                                      call->attrs->narrow ? -127 : -128, 127, 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_convert_nc_f32_qs8(*operation, count_of(y), input, y->data, NULL);
}

static enum xnn_status quantize_u8(const qx_call *call, const void *input,
                                   xnn_operator_t *operation)
{
    const qx_tensor *y = &call->outputs[0];
    const enum xnn_status status =
        xnn_create_convert_nc_f32_qu8(1, 1, 1, scale_of(y), (uint8_t)zero_point_of(y),
                                      call->attrs->narrow ? 1 : 0, 255, 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_convert_nc_f32_qu8(*operation, count_of(y), input, y->data, NULL);
}

static enum xnn_status dequantize_i8(const qx_call *call, const void *input,
                                     xnn_operator_t *operation)
{
    const qx_tensor *x = &call->inputs[0];
    const enum xnn_status status =
        xnn_create_convert_nc_qs8_f32(1, 1, 1, scale_of(x), (int8_t)zero_point_of(x), 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_convert_nc_qs8_f32(*operation, count_of(x), input, call->outputs[0].data,
                                              NULL);
}

static enum xnn_status dequantize_u8(const qx_call *call, const void *input,
                                     xnn_operator_t *operation)
{
    const qx_tensor *x = &call->inputs[0];
    const enum xnn_status status = xnn_create_convert_nc_qu8_f32(
        1, 1, 1, scale_of(x), (uint8_t)zero_point_of(x), 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_convert_nc_qu8_f32(*operation, count_of(x), input, call->outputs[0].data,
                                              NULL);
}

static enum xnn_status widen_f16(const qx_call *call, const void *input, xnn_operator_t *operation)
{
    const qx_tensor *y = &call->outputs[0];
    const enum xnn_status status = xnn_create_convert_nc_f16_f32(1, 1, 1, 0, operation);
    return status != xnn_status_success
               ? status
               : xnn_setup_convert_nc_f16_f32(*operation, count_of(y), input, y->data, NULL);
}

static build_function *builder_for(const qx_call *call)
{
    static const struct {
        qx_op op;
        qx_type from;
        qx_type to;
        build_function *build;
    } builders[] = {
        {QX_OP_QUANTIZE, QX_F32, QX_I8, quantize_i8},
        {QX_OP_QUANTIZE, QX_F32, QX_U8, quantize_u8},
        {QX_OP_DEQUANTIZE, QX_I8, QX_F32, dequantize_i8},
        {QX_OP_DEQUANTIZE, QX_U8, QX_F32, dequantize_u8},
        {QX_OP_DEQUANTIZE, QX_F16, QX_F32, widen_f16},
        {QX_OP_FULLY_CONNECTED, QX_I8, QX_I8, build_fully_connected},
        {QX_OP_FULLY_CONNECTED, QX_U8, QX_U8, build_fully_connected},
        {QX_OP_CONV2D, QX_I8, QX_I8, build_convolution},
        {QX_OP_CONV2D, QX_U8, QX_U8, build_convolution},
        {QX_OP_DEPTHWISE_CONV2D, QX_I8, QX_I8, build_convolution},
        {QX_OP_DEPTHWISE_CONV2D, QX_U8, QX_U8, build_convolution},
    };
    for (size_t i = 0; i < sizeof builders / sizeof builders[0]; i++) {
        if (builders[i].op == call->op && builders[i].from == call->inputs[0].type &&
            builders[i].to == call->outputs[0].type) {
            return builders[i].build;
        }
    }
    return NULL;
}

static bool supports(void *self, const qx_call *call)
{
    (void)self;
    const qx_tensor *x = &call->inputs[0];
    const qx_tensor *y = &call->outputs[0];
    if (call->profile != QX_PROFILE_XNNPACK || builder_for(call) == NULL) {
        return false;
    }
    if (call->op != QX_OP_QUANTIZE && call->op != QX_OP_DEQUANTIZE) {
        return call->params != NULL && call->inputs[1].type == x->type;
    }
    return !call->attrs->has_scale_f64 && qx_same_shape(&x->shape, &y->shape) &&
           is_expressible(x) && is_expressible(y);
}

// XNNPACK may read past its input, as it documents, so it gets a copy with room to spare.
static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    return bytes_of(&call->inputs[0]) + XNN_EXTRA_BYTES;
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    const size_t input_bytes = bytes_of(&call->inputs[0]);
    if (input_bytes != 0) {
        memcpy(call->memory, call->inputs[0].data, input_bytes);
    }
    xnn_operator_t operation = NULL;
    const bool done = xnn_initialize(NULL) == xnn_status_success &&
                      builder_for(call)(call, call->memory, &operation) == xnn_status_success &&
                      xnn_run_operator(operation, NULL) == xnn_status_success;
    if (operation != NULL) {
        xnn_delete_operator(operation);
    }
    return done ? QX_OK : QX_UNSUPPORTED;
}

const qx_port *qx_port_entry(void)
{
    static const qx_port port = {
        .size = sizeof(qx_port),
        .abi_version = QX_PORT_ABI_VERSION,
        .name = "xnnpack",
        .thread_safe = true,
        .run = run,
        .supports = supports,
        .memory_needed = memory_needed,
    };
    return &port;
}
