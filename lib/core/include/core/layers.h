// The geometry of layers, and the checks of their types, shapes and attributes.
#ifndef QX_CORE_LAYERS_H
#define QX_CORE_LAYERS_H

#include <qexact/call.h>

#include "checks.h"

// Keeps every size that is worked out from a count of channels far from overflowing.
#define QX_MAX_CHANNELS ((size_t)1 << 24)

// How a filter or a pooling window moves along the height or the width. Every position that it
// reaches, padding included, fits int32_t.
typedef struct qx_slide {
    int32_t input; // sizes
    int32_t output;
    int32_t taps;
    int32_t stride;
    int32_t dilation;
    int32_t padding; // on both sides together
} qx_slide;

// Along the height, then the width.
typedef struct qx_window {
    qx_slide along[2];
} qx_window;

// Checks the attributes, and that the output is as high and wide as the window makes it. Both
// tensors are NHWC with the same batch. `dilation` is NULL for pooling.
qx_status qx_check_window(const qx_call *call, size_t height, size_t width, const int32_t *dilation,
                          qx_window *window);

// The window of a checked pooling layer.
qx_window qx_pool_window_of(const qx_call *call);

// A weighted layer as a convolution; a fully connected one has `batch` images of one pixel.
typedef struct qx_weighted_shape {
    size_t batch;
    size_t input_channels;
    size_t channels; // of the output
    qx_window window;
    bool wide; // whether the accumulator has 64 bits
} qx_weighted_shape;

static inline bool qx_op_is_weighted(qx_op op)
{
    return op == QX_OP_FULLY_CONNECTED || op == QX_OP_CONV2D || op == QX_OP_DEPTHWISE_CONV2D;
}

// Whether the profile scales accumulators by an f32.
static inline bool qx_profile_scales_in_f32(qx_profile profile)
{
    return profile == QX_PROFILE_XNNPACK || profile == QX_PROFILE_ONNX;
}

// NULL if the weighted layer has none.
static inline const qx_tensor *qx_bias_of(const qx_call *call)
{
    return call->input_count > 2 && call->inputs[2].type != QX_ABSENT ? &call->inputs[2] : NULL;
}

// Of a checked call.
qx_weighted_shape qx_weighted_shape_of(const qx_call *call);

// Whether a weighted layer's scales go through conv_multiplier, and not conv_params.
bool qx_has_per_tensor_multiplier(const qx_call *call);

// Of a checked mean: bit d is set if dimension d is reduced, and the elements in each mean.
uint32_t qx_reduced_dims(const qx_call *call);
size_t qx_mean_size(const qx_call *call);

// Of a checked concatenation, from the front.
size_t qx_concatenation_axis(const qx_call *call);

// Each checks types, shapes and attributes, and looks at no scale or zero point. The call has
// passed qx_check_call_frame.
qx_status qx_check_weighted(const qx_call *call);
qx_status qx_check_binary(const qx_call *call);
qx_status qx_check_pool(const qx_call *call);
qx_status qx_check_mean(const qx_call *call);
qx_status qx_check_curve(const qx_call *call); // softmax, logistic, tanh
qx_status qx_check_pad(const qx_call *call);
qx_status qx_check_transpose(const qx_call *call);
qx_status qx_check_reshape(const qx_call *call);
qx_status qx_check_concatenation(const qx_call *call);

// A checked weighted layer's filter has one scale, or one for each output channel where it may.
qx_status qx_check_filter_scales(const qx_call *call);

// The inputs and the output all have one type, which is in `types`.
qx_status qx_check_one_type(const qx_call *call, qx_types types);

qx_status qx_check_output_shape(const qx_call *call, const qx_shape *shape);

#define QX_LAYER_TYPES (QX_ONLY(QX_I8) | QX_ONLY(QX_I16))

#endif
