// Layers with exactly one fault. Each starts as a sound call.
#include <math.h>

#include "layer_families.h"

// Spoils the call, and says how.
typedef const char *(*fault)(gen_builder *b);

static qx_tensor *last_input(gen_builder *b)
{
    return &b->inputs[b->call.input_count - 1];
}

// After a change of type or shape.
static void renew_data(gen_builder *b, qx_tensor *tensor)
{
    tensor->data = arena_take(&b->memory, qx_elements_of(tensor), sizeof(int64_t));
}

static const char *longer_output(gen_builder *b)
{
    b->outputs->shape.dims[b->outputs->shape.rank - 1]++;
    return "the output's last dimension is 1 too large";
}

static const char *more_rows(gen_builder *b)
{
    b->outputs->shape.dims[0]++;
    return "the output's first dimension is 1 too large";
}

static const char *other_output_type(gen_builder *b)
{
    b->outputs->type = QX_I16;
    b->outputs->quantization.zero_points = NULL;
    return "the output has another type than the input";
}

static const char *bad_input_scale(gen_builder *b)
{
    gen_spoil_encoding(b, b->inputs, "input", gen_below(&b->random, GEN_SCALE_FAULTS));
    return b->why;
}

static const char *bad_output_scale(gen_builder *b)
{
    gen_spoil_encoding(b, b->outputs, "output", gen_below(&b->random, GEN_SCALE_FAULTS));
    return b->why;
}

static const char *bad_input_zero_point(gen_builder *b)
{
    gen_spoil_encoding(b, b->inputs, "input", GEN_SCALE_FAULTS + gen_below(&b->random, 2));
    return b->why;
}

static const char *per_channel_input(gen_builder *b)
{
    const gen_frame frame = {b->inputs->shape, (int32_t)b->inputs->shape.rank - 1};
    b->inputs->quantization = gen_quantized(b, QX_I8, frame).quantization;
    return "the input is quantized per channel";
}

static const char *i16_zero_point(gen_builder *b)
{
    const bool weighted = qx_op_is_weighted(b->call.op);
    for (size_t i = 0; i <= (weighted ? 1 : b->call.input_count); i++) {
        qx_tensor *tensor = i == 0 ? b->outputs : &b->inputs[i - 1];
        tensor->type = QX_I16;
        *gen_zero_points(tensor) = 0;
    }
    if (weighted) {
        b->inputs[2].type = QX_I64;
    }
    *gen_zero_points(b->inputs) = 1;
    return "an i16 input has a zero point";
}

static const char *bad_filter_scale(gen_builder *b)
{
    gen_spoil_encoding(b, &b->inputs[1], "filter", gen_below(&b->random, GEN_SCALE_FAULTS));
    return b->why;
}

static const char *filter_zero_point(gen_builder *b)
{
    gen_zero_points(&b->inputs[1])[b->inputs[1].quantization.count - 1] = 1;
    return "the last channel of a signed filter has a zero point";
}

static const char *filter_axis(gen_builder *b)
{
    b->inputs[1].quantization.axis = b->call.op == QX_OP_DEPTHWISE_CONV2D ? 2 : 1;
    return "the filter's scales lie along the wrong axis, which is as long as the right one";
}

static const char *fewer_filter_scales(gen_builder *b)
{
    b->inputs[1].quantization.count--;
    return "the filter has a scale too few";
}

static const char *filter_type(gen_builder *b)
{
    b->inputs[1].type = QX_I16;
    return "the filter is i16";
}

static const char *bias_type(gen_builder *b)
{
    b->inputs[2].type = QX_I64;
    return "an i8 layer has an i64 bias";
}

static const char *shorter_bias(gen_builder *b)
{
    b->inputs[2].shape.dims[0]--;
    b->inputs[2].quantization.count--;
    return "the bias has an element too few";
}

static const char *deeper_input(gen_builder *b)
{
    b->inputs->shape.dims[b->inputs->shape.rank - 1]++;
    return "the input has a channel too many";
}

static const char *raw_activation(gen_builder *b)
{
    *b->outputs = gen_plain(QX_I32, b->outputs->shape);
    b->attrs.activation = QX_ACTIVATION_RELU;
    return "an i32 output has an activation";
}

static const char *wide_multiplier(gen_builder *b)
{
    (void)i16_zero_point(b);
    *gen_zero_points(b->inputs) = 0;
    gen_scales(&b->inputs[1])[1] =
        (float)(129 * gen_scale(b->outputs, 0) / gen_scale(b->inputs, 0));
    return "a multiplier of 129 is too large for 64-bit accumulators";
}

static const char *zero_stride(gen_builder *b)
{
    b->attrs.stride[gen_below(&b->random, 2)] = 0;
    return "a stride is 0";
}

static const char *zero_extent(gen_builder *b)
{
    const bool weighted = qx_op_is_weighted(b->call.op);
    (weighted ? b->attrs.dilation : b->attrs.window)[gen_below(&b->random, 2)] = 0;
    return weighted ? "a dilation is 0" : "the window has a side of 0";
}

static const char *other_padding(gen_builder *b)
{
    b->attrs.padding = QX_PADDING_VALID;
    return "the output has the size of same padding, but the padding is valid";
}

static const char *no_broadcast(gen_builder *b)
{
    b->inputs[1].shape.dims[0]--;
    return "the shapes don't broadcast";
}

static const char *mixed_inputs(gen_builder *b)
{
    last_input(b)->type = QX_I16;
    last_input(b)->quantization.zero_points = NULL;
    return "the inputs have different types";
}

static const char *tiny_output_scale(gen_builder *b)
{
    *gen_scales(b->outputs) =
        ldexpf(fmaxf(*gen_scales(b->inputs), *gen_scales(&b->inputs[1])), -19);
    return "the output's multiplier is exactly 1";
}

static const char *other_output_scale(gen_builder *b)
{
    *gen_scales(b->outputs) += 0x1p-19F;
    return "the output's scale is 2^-19 more than it must be";
}

static const char *other_output_zero_point(gen_builder *b)
{
    *gen_zero_points(b->outputs) += 1;
    return "the output's zero point is 1 more than it must be";
}

static const char *axis_outside(gen_builder *b)
{
    const int32_t rank = (int32_t)b->inputs->shape.rank;
    int32_t *axis = b->call.op == QX_OP_MEAN ? b->attrs.axes.values : &b->attrs.axis;
    *axis = gen_one_in(&b->random, 2) ? rank : -rank - 1;
    return "an axis is just outside the rank";
}

static const char *mean_of_nothing(gen_builder *b)
{
    b->inputs->shape.dims[1] = 0;
    return "the reduced dimension is 0";
}

static const char *tiny_beta(gen_builder *b)
{
    *gen_scales(b->inputs) = 0x1p-6F;
    b->attrs.beta = 0x1p-20F;
    return "beta times the scale is exactly 2^-26";
}

static const char *negative_padding(gen_builder *b)
{
    b->attrs.paddings.values[1] += b->attrs.paddings.values[0] + 1;
    b->attrs.paddings.values[0] = -1;
    return "a padding is negative";
}

static const char *short_list(gen_builder *b)
{
    b->attrs.paddings.count -= b->call.op == QX_OP_PAD ? 2 : 0;
    b->attrs.perm.count -= b->call.op == QX_OP_TRANSPOSE;
    return "the attribute leaves out the last dimension";
}

static const char *repeated_dimension(gen_builder *b)
{
    b->attrs.perm.values[0] = b->attrs.perm.values[1];
    b->outputs->shape.dims[0] = b->outputs->shape.dims[1];
    return "perm names a dimension twice";
}

static const char *uneven_inputs(gen_builder *b)
{
    last_input(b)->shape.dims[0]++;
    return "the inputs differ in a dimension other than the axis";
}

#define OP(name) QX_BIT(QX_OP_##name)
#define CONVOLUTIONS (OP(CONV2D) | OP(DEPTHWISE_CONV2D))
#define WEIGHTED (OP(FULLY_CONNECTED) | CONVOLUTIONS)
#define BINARY (OP(ADD) | OP(SUB) | OP(MUL))
#define POOLS (OP(AVERAGE_POOL2D) | OP(MAX_POOL2D))
#define CURVES (OP(SOFTMAX) | OP(LOGISTIC) | OP(TANH))
#define FREE_SCALES (WEIGHTED | BINARY | OP(MEAN))
#define EVERY UINT32_MAX

static const struct {
    uint32_t ops;
    fault spoil;
} faults[] = {
    {WEIGHTED, filter_zero_point},
    {OP(ADD) | OP(SUB), tiny_output_scale},
    {POOLS | CURVES | OP(CONCATENATION), other_output_scale},
    {POOLS | CURVES | OP(CONCATENATION), other_output_zero_point},
    {EVERY, longer_output},
    {EVERY, more_rows},
    {EVERY, other_output_type},
    {EVERY, per_channel_input},
    {FREE_SCALES | CURVES, bad_input_scale},
    {FREE_SCALES | CURVES, bad_input_zero_point},
    {FREE_SCALES, bad_output_scale},
    {FREE_SCALES, i16_zero_point},
    {WEIGHTED, bad_filter_scale},
    {WEIGHTED, filter_axis},
    {WEIGHTED, fewer_filter_scales},
    {WEIGHTED, filter_type},
    {WEIGHTED, bias_type},
    {WEIGHTED, shorter_bias},
    {WEIGHTED, deeper_input},
    {WEIGHTED, raw_activation},
    {WEIGHTED, wide_multiplier},
    {CONVOLUTIONS | POOLS, zero_stride},
    {CONVOLUTIONS | POOLS, zero_extent},
    {CONVOLUTIONS | POOLS, other_padding},
    {BINARY, no_broadcast},
    {BINARY | OP(CONCATENATION), mixed_inputs},
    {OP(MEAN) | OP(CONCATENATION), axis_outside},
    {OP(MEAN), mean_of_nothing},
    {OP(SOFTMAX), tiny_beta},
    {OP(PAD), negative_padding},
    {OP(PAD) | OP(TRANSPOSE), short_list},
    {OP(TRANSPOSE), repeated_dimension},
    {OP(CONCATENATION), uneven_inputs},
};

// Three of everything, so that a wrong axis has the right length.
static void sound_windows(gen_builder *b)
{
    const bool flat = b->call.op == QX_OP_FULLY_CONNECTED;
    const size_t side = flat ? 1 : 3;
    const size_t fan = flat || b->call.op == QX_OP_CONV2D ? 3 : 1;
    gen_plan plan = {
        .sizes = {2, side, side, side, side, 3, fan}, .budget = SIZE_MAX, .types = gen_types_at(0)};
    gen_build_plan(b, &plan);
}

// Adds the sound call of the operation. Only a family's first case is sure to be plain.
static void build_sound(gen_builder *b)
{
    const uint32_t op = QX_BIT(b->call.op);
    const size_t number = b->number;
    b->number = 0;
    ((op & (WEIGHTED | POOLS)) != 0 ? sound_windows
     : (op & BINARY) != 0           ? gen_sound_binary
     : (op & CURVES) != 0           ? gen_sound_curve
     : op == OP(MEAN)               ? gen_sound_mean
                                    : gen_sound_move)(b);
    b->number = number;
}

static void refusals(gen_builder *b)
{
    build_sound(b);
    fault own[QX_COUNT_OF(faults)];
    size_t count = 0;
    for (size_t i = 0; i < QX_COUNT_OF(faults); i++) {
        if ((faults[i].ops & QX_BIT(b->call.op)) != 0) {
            own[count++] = faults[i].spoil;
        }
    }
    b->why = own[gen_turn(b, count)](b);
    for (size_t i = 0; i < b->call.input_count; i++) {
        renew_data(b, &b->inputs[i]);
    }
    renew_data(b, b->outputs);
}

static void onnx_activation(gen_builder *b)
{
    build_sound(b);
    b->attrs.activation = QX_ACTIVATION_RELU;
    b->why = "onnx has no fused activation";
}

#define ONLY_TFLM QX_BIT(QX_PROFILE_TFLM)

// Each count is that of the operation's faults.
const gen_family gen_layer_refusal_families[] = {
    {QX_OP_FULLY_CONNECTED, ONLY_TFLM, "refusals", refusals, 18, 0},
    GEN_TWO_OPS(QX_OP_CONV2D, ONLY_TFLM, "refusals", refusals, 21, 0),
    GEN_THREE_OPS(QX_OP_FULLY_CONNECTED, GEN_ONNX, "refusals", onnx_activation, 0, 1),
    GEN_TWO_OPS(QX_OP_ADD, ONLY_TFLM, "refusals", refusals, 11, 0),
    {QX_OP_MUL, ONLY_TFLM, "refusals", refusals, 10, 0},
    GEN_TWO_OPS(QX_OP_AVERAGE_POOL2D, ONLY_TFLM, "refusals", refusals, 9, 0),
    {QX_OP_MEAN, ONLY_TFLM, "refusals", refusals, 10, 0},
    {QX_OP_SOFTMAX, ONLY_TFLM, "refusals", refusals, 9, 0},
    GEN_TWO_OPS(QX_OP_LOGISTIC, ONLY_TFLM, "refusals", refusals, 8, 0),
    GEN_TWO_OPS(QX_OP_PAD, ONLY_TFLM, "refusals", refusals, 6, 0),
    {QX_OP_RESHAPE, ONLY_TFLM, "refusals", refusals, 4, 0},
    {QX_OP_CONCATENATION, ONLY_TFLM, "refusals", refusals, 9, 0},
    {0},
};
