// The properties of elements and of calls that a pattern of failures is made of.
#include "traits.h"

#include "core/layers.h"
#include "core/operations.h"

bool chooses_scales(qx_op op)
{
    return !qx_op_is_layer(op) && qx_op_has_attr(op, QX_ATTR_AXIS);
}

bool has_input_that_is(const qx_call *call, unsigned roles)
{
    for (size_t i = 0; i < call->input_count; i++) {
        if (qx_input_is(call->op, i, roles)) {
            return true;
        }
    }
    return false;
}

static bool in_tail(const qx_call *call, size_t element, size_t lanes)
{
    return element >= qx_elements_of(call->outputs) / lanes * lanes;
}

// A conversion's quantized axis, or a layer's last dimension.
static qx_layout channels_of(const qx_call *call)
{
    const qx_tensor *output = call->outputs;
    if (qx_op_is_layer(call->op)) {
        return qx_layout_of(output, output->shape.rank != 0, (int32_t)output->shape.rank - 1);
    }
    if (chooses_scales(call->op)) {
        return qx_layout_of(output, call->attrs->has_axis, call->attrs->axis);
    }
    const qx_quantization *codes =
        &(qx_type_in(output->type, QX_FLOAT_TYPES) && qx_operation_of(call->op)->is_conversion
              ? call->inputs
              : output)
             ->quantization;
    return qx_layout_of(output, codes->per_channel, codes->axis);
}

static bool from_channel(const qx_call *call, size_t element, size_t first)
{
    const qx_layout layout = channels_of(call);
    return element / layout.inner % layout.channels >= first;
}

static bool in_channel_tail(const qx_call *call, size_t element, size_t lanes)
{
    const qx_layout layout = channels_of(call);
    return layout.channels > 1 && from_channel(call, element, layout.channels / lanes * lanes);
}

static bool at_border(const qx_call *call, size_t element, size_t unused)
{
    (void)unused;
    if (!qx_op_is(call->op, QX_WINDOWED) || qx_op_is(call->op, QX_SCATTERS)) {
        return false;
    }
    const qx_window window = qx_window_of(call);
    size_t rest = element / call->outputs->shape.dims[3];
    for (size_t side = 2; side-- > 0;) {
        const qx_slide *slide = &window.along[side];
        const int64_t first =
            (int64_t)(rest % (size_t)slide->output) * slide->stride - slide->front;
        if (first < 0 || first + (int64_t)(slide->taps - 1) * slide->dilation >= slide->input) {
            return true;
        }
        rest /= (size_t)slide->output;
    }
    return false;
}

static bool after_first_image(const qx_call *call, size_t element, size_t unused)
{
    (void)unused;
    const qx_tensor *output = call->outputs;
    return qx_op_is_layer(call->op) && output->shape.rank > 1 &&
           element >= qx_elements_of(output) / output->shape.dims[0];
}

static bool clamped(const qx_call *call, size_t element, size_t unused)
{
    (void)unused;
    const qx_tensor *output = call->outputs;
    const int64_t want = qx_load_element(output->type, output->data, element);
    size_t count = 0;
    if (qx_param_values(call, QX_PARAM_ACTIVATION_MIN, &count) != NULL) {
        return want == call->params->activation_min || want == call->params->activation_max;
    }
    return qx_type_in(output->type, QX_INTEGER_TYPES) &&
           (want == qx_type_min(output->type) + call->attrs->narrow ||
            want == qx_type_max(output->type));
}

#define TAIL(lanes) {"only in the last n mod " #lanes " elements", in_tail, lanes}
#define CHANNEL_TAIL(lanes) {"only in the last n mod " #lanes " channels", in_channel_tail, lanes}
#define FROM(first) {"only from channel " #first " on", from_channel, first}

const trait element_traits[] = {
    TAIL(2),
    TAIL(4),
    TAIL(8),
    TAIL(16),
    TAIL(32),
    TAIL(64),
    CHANNEL_TAIL(2),
    CHANNEL_TAIL(4),
    CHANNEL_TAIL(8),
    CHANNEL_TAIL(16),
    FROM(256),
    FROM(128),
    FROM(64),
    FROM(32),
    FROM(16),
    FROM(8),
    FROM(4),
    {"only in channels after the first", from_channel, 1},
    {"only at borders, where the window hangs over the input", at_border, 0},
    {"only after the first image or row of the batch", after_first_image, 0},
    {"only where the right result is at an end of the range", clamped, 0},
};
const size_t element_trait_count = QX_COUNT_OF(element_traits);

static bool has_type(const qx_call *call, size_t element, size_t type)
{
    (void)element;
    return call->outputs->type == type || call->inputs->type == type ||
           (qx_op_is_weighted(call->op) && call->inputs[1].type == type);
}

typedef enum feature {
    PER_CHANNEL,
    ZERO_POINT,
    NARROW,
    ACTIVATION,
    STRIDE,
    DILATION,
    UNEQUAL_STRIDES,
    UNEQUAL_DILATIONS,
    DEPTH_MULTIPLIER,
    NO_BIAS,
    LEFT_SHIFT,
    BROADCAST,
} feature;

static bool any_tensor_has(const qx_call *call, feature which)
{
    for (size_t i = 0; i <= call->input_count; i++) {
        const qx_tensor *tensor = i < call->input_count ? &call->inputs[i] : call->outputs;
        for (size_t c = 0; c < tensor->quantization.count; c++) {
            if (which == PER_CHANNEL ? c > 0 : qx_zero_point_of(tensor, c) != 0) {
                return true;
            }
        }
    }
    return false;
}

static bool shifts_left(const qx_params *params)
{
    for (size_t c = 0; params != NULL && params->shifts != NULL && c < params->channels; c++) {
        if (params->shifts[c] > 0) {
            return true;
        }
    }
    return params != NULL && params->output_shift > 0;
}

static bool has_feature(const qx_call *call, size_t element, size_t which)
{
    (void)element;
    const qx_attrs *attrs = call->attrs;
    const qx_tensor *in = call->inputs;
    const bool features[] = {
        [PER_CHANNEL] = any_tensor_has(call, PER_CHANNEL),
        [ZERO_POINT] = any_tensor_has(call, ZERO_POINT),
        [NARROW] = attrs->narrow,
        [ACTIVATION] = attrs->activation != QX_ACTIVATION_NONE,
        [STRIDE] = attrs->stride[0] > 1 || attrs->stride[1] > 1,
        [DILATION] = attrs->dilation[0] > 1 || attrs->dilation[1] > 1,
        [UNEQUAL_STRIDES] = attrs->stride[0] != attrs->stride[1],
        [UNEQUAL_DILATIONS] = attrs->dilation[0] != attrs->dilation[1],
        [DEPTH_MULTIPLIER] = qx_op_is_weighted(call->op) && qx_op_is(call->op, QX_CHANNELWISE) &&
                             in[1].shape.dims[3] > in[0].shape.dims[3],
        [NO_BIAS] = qx_op_is_weighted(call->op) && qx_bias_of(call) == NULL,
        [LEFT_SHIFT] = shifts_left(call->params),
        [BROADCAST] =
            qx_op_is(call->op, QX_BROADCASTS) && !qx_same_shape(&in[0].shape, &in[1].shape),
    };
    return features[which];
}

static bool sums_at_least(const qx_call *call, size_t element, size_t terms)
{
    (void)element;
    return qx_op_is_weighted(call->op) &&
           qx_elements_of(&call->inputs[1]) >= terms * qx_weighted_shape_of(call).channels;
}

static bool has_at_least(const qx_call *call, size_t element, size_t elements)
{
    (void)element;
    return qx_elements_of(call->outputs) >= elements;
}

#define TYPE(name, type) {"only with " name " tensors", has_type, type}
#define DEEP(terms) {"only in sums of " #terms " terms or more", sums_at_least, terms}
#define LARGE(count) {"only in outputs of " #count " elements or more", has_at_least, count}

const trait call_traits[] = {
    TYPE("i4", QX_I4),
    TYPE("u8", QX_U8),
    TYPE("i16", QX_I16),
    TYPE("i64", QX_I64),
    TYPE("i32", QX_I32),
    TYPE("i8", QX_I8),
    {"only with unequal strides", has_feature, UNEQUAL_STRIDES},
    {"only with unequal dilations", has_feature, UNEQUAL_DILATIONS},
    {"only with a dilation above 1", has_feature, DILATION},
    {"only with a stride above 1", has_feature, STRIDE},
    {"only with a depth multiplier above 1", has_feature, DEPTH_MULTIPLIER},
    {"only with a left shift", has_feature, LEFT_SHIFT},
    {"only without a bias", has_feature, NO_BIAS},
    {"only where the operands' shapes differ", has_feature, BROADCAST},
    {"only with a fused activation", has_feature, ACTIVATION},
    {"only with narrow", has_feature, NARROW},
    {"only per channel", has_feature, PER_CHANNEL},
    {"only with a zero point other than 0", has_feature, ZERO_POINT},
    DEEP(1024),
    DEEP(256),
    DEEP(64),
    LARGE(4096),
    LARGE(1024),
    LARGE(256),
    LARGE(64),
};
const size_t call_trait_count = QX_COUNT_OF(call_traits);
