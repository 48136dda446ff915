// Layers with exactly one fault. Each starts as a sound call.
#include "families.h"
#include "layer_families.h"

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
        if (tensor->type == QX_I8 && !(b->call.op == QX_OP_PRELU && tensor == last_input(b))) {
            tensor->type = QX_I16;
            *gen_zero_points(tensor) = 0;
        }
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
    b->inputs[1].quantization.axis = gen_is_depthwise(b) ? 2 : 1;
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
    if (weighted && !qx_op_has_attr(b->call.op, QX_ATTR_DILATION)) {
        b->inputs[1].shape.dims[1 + gen_below(&b->random, 2)] = 0;
        return "the filter has a side of 0";
    }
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
    // An axis that the layer adds counts too.
    const int32_t rank =
        (int32_t)b->inputs->shape.rank + (b->outputs->shape.rank > b->inputs->shape.rank);
    int32_t *axis =
        qx_op_has_attr(b->call.op, QX_ATTR_AXES) ? b->attrs.axes.values : &b->attrs.axis;
    *axis = gen_one_in(&b->random, 2) ? rank : -rank - 1;
    return "an axis is just outside the rank";
}

// What an operation must be like to refuse a fault.
enum {
    WEIGHTED = 1 << 0,
    WINDOWED = 1 << 1,
    BROADCASTS = 1 << 2,
    HAS_PEER_INPUTS = 1 << 3, // several of one type
    HAS_AXIS = 1 << 4,
    READS_INPUT_SCALE = 1 << 5,
    FREE_OUTPUT = 1 << 6,
    BOUND_OUTPUT = 1 << 7,
    TAKES_I16 = 1 << 8,
};

static const struct {
    unsigned needs;
    gen_fault spoil;
} shared_faults[] = {
    {WEIGHTED, filter_zero_point},
    {BOUND_OUTPUT, other_output_scale},
    {BOUND_OUTPUT, other_output_zero_point},
    {0, longer_output},
    {0, more_rows},
    {0, other_output_type},
    {0, per_channel_input},
    {READS_INPUT_SCALE, bad_input_scale},
    {READS_INPUT_SCALE, bad_input_zero_point},
    {FREE_OUTPUT, bad_output_scale},
    {FREE_OUTPUT | TAKES_I16, i16_zero_point},
    {WEIGHTED, bad_filter_scale},
    {WEIGHTED, filter_axis},
    {WEIGHTED, fewer_filter_scales},
    {WEIGHTED, filter_type},
    {WEIGHTED, bias_type},
    {WEIGHTED, shorter_bias},
    {WEIGHTED, deeper_input},
    {WEIGHTED, raw_activation},
    {WEIGHTED, wide_multiplier},
    {WINDOWED, zero_stride},
    {WINDOWED, zero_extent},
    {WINDOWED, other_padding},
    {BROADCASTS, no_broadcast},
    {HAS_PEER_INPUTS, mixed_inputs},
    {HAS_AXIS, axis_outside},
};

#define MOST_FAULTS (1 + QX_COUNT_OF(shared_faults) + GEN_MOST_OWN_FAULTS)

static unsigned nature_of(qx_op op, gen_scale_rule scales)
{
    const bool has_axis = qx_op_has_attr(op, QX_ATTR_AXIS) || qx_op_has_attr(op, QX_ATTR_AXES);
    return (qx_op_is_weighted(op) ? WEIGHTED : 0U) | (qx_op_is(op, QX_WINDOWED) ? WINDOWED : 0U) |
           (qx_op_is(op, QX_BROADCASTS) ? BROADCASTS | HAS_PEER_INPUTS : 0U) |
           (qx_input_is(op, 0, QX_REPEATED) ? HAS_PEER_INPUTS : 0U) | (has_axis ? HAS_AXIS : 0U) |
           (scales == GEN_FREE_SCALES ? READS_INPUT_SCALE | FREE_OUTPUT : 0U) |
           (scales == GEN_FIXED_OUTPUT ? READS_INPUT_SCALE | BOUND_OUTPUT : 0U) |
           (qx_type_in(QX_I16, gen_types_of(op)) ? TAKES_I16 : 0U) |
           (scales == GEN_SAME_SCALES ? BOUND_OUTPUT : 0U);
}

static size_t list_faults(qx_op op, const gen_operation *operation, gen_fault faults[MOST_FAULTS])
{
    const unsigned nature = nature_of(op, operation->scales);
    size_t count = 0;
    if (operation->first_fault != NULL) {
        faults[count++] = operation->first_fault;
    }
    for (size_t i = 0; i < QX_COUNT_OF(shared_faults); i++) {
        if ((shared_faults[i].needs & ~nature) == 0) {
            faults[count++] = shared_faults[i].spoil;
        }
    }
    for (size_t i = 0; i < GEN_MOST_OWN_FAULTS && operation->faults[i] != NULL; i++) {
        faults[count++] = operation->faults[i];
    }
    return count;
}

// Only a family's first case is sure to be plain.
void gen_build_sound(gen_builder *b)
{
    const size_t number = b->number;
    b->number = 0;
    if (b->operation->sound != NULL) {
        b->operation->sound(b);
    } else {
        gen_describe(b, QX_I8, (qx_shape){3, {4, 3, 6}});
        for (size_t i = 0; i < b->call.output_count; i++) {
            gen_unshare_quantization(b, &b->outputs[i]);
        }
        gen_fill_layer(b, GEN_SPREAD);
    }
    b->number = number;
}

static void refusals(gen_builder *b)
{
    gen_build_sound(b);
    gen_fault faults[MOST_FAULTS];
    const size_t count = list_faults(b->call.op, b->operation, faults);
    b->why = faults[gen_turn(b, count)](b);
    for (size_t i = 0; i < b->call.input_count; i++) {
        // Zeros would be a second fault in any indices but gather's.
        const bool keeps = qx_input_is(b->call.op, i, QX_INDICES) && b->call.op != QX_OP_GATHER;
        if (b->inputs[i].data != NULL && !keeps) {
            renew_data(b, &b->inputs[i]);
        }
    }
    for (size_t i = 0; i < b->call.output_count; i++) {
        renew_data(b, &b->outputs[i]);
    }
}

gen_family gen_refusal_family(qx_op op, const gen_operation *operation)
{
    gen_fault faults[MOST_FAULTS];
    return (gen_family){QX_BIT(QX_PROFILE_TFLM), "refusals", refusals,
                        list_faults(op, operation, faults), 0};
}
