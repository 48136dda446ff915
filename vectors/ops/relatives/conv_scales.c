// The layers that conv_multiplier and conv_params are asked about, and the families of both.
#include "conv_scales.h"

#include <math.h>

#include "generate/float_edges.h"

static const char *const subjects[] = {"input", "filter", "bias", "output"};

static bool gives_pairs(const gen_builder *b)
{
    return b->call.op == QX_OP_CONV_PARAMS;
}

static double product(const gen_builder *b)
{
    return (double)scales(b, INPUT)[0] * scales(b, FILTER)[0];
}

void gen_describe_conv(gen_builder *b, qx_type type, size_t channels, int32_t axis)
{
    const qx_shape filter =
        axis == 3 ? (qx_shape){4, {1, 3, 2, channels}} : (qx_shape){4, {channels, 3, 2, 1}};
    const bool packed = type == QX_I8 && gives_pairs(b) && b->number % 5 == 4;
    const qx_type filter_type = type == QX_U8 ? QX_U8 : packed ? QX_I4 : QX_I8;
    gen_input(b, gen_quantized(b, type, (gen_frame){{4, {1, 7, 5, 1}}, GEN_PER_TENSOR}));
    const qx_tensor *weights =
        gen_input(b, gen_quantized(b, filter_type, (gen_frame){filter, axis}));
    if (type != QX_U8) {
        memset(gen_zero_points(weights), 0, weights->quantization.count * sizeof(int32_t));
    }
    gen_input(b, (qx_tensor){.type = QX_ABSENT});
    gen_input(b, gen_quantized(b, type, (gen_frame){{4, {1, 5, 4, channels}}, GEN_PER_TENSOR}));
    if (!gives_pairs(b)) {
        gen_output(b, gen_list(QX_F64, 1));
        return;
    }
    b->attrs.channels = (int32_t)channels;
    b->attrs.activation = (qx_activation)gen_below(&b->random, 4);
    gen_output(b, gen_list(QX_I32, channels));
    gen_output(b, gen_list(QX_I32, channels));
    gen_output(b, gen_list(QX_I32, 2));
}

static void add_bias(gen_builder *b, float scale)
{
    const qx_type type = b->inputs[INPUT].type == QX_I16 ? QX_I64 : QX_I32;
    b->inputs[BIAS] = gen_quantized(b, type, gen_row(b->inputs[OUTPUT].shape.dims[3]));
    scales(b, BIAS)[0] = scale;
}

void gen_conv_per_tensor(gen_builder *b)
{
    gen_describe_conv(b, gen_type_turn(b, QX_ACTIVATION_TYPES), 3, GEN_PER_TENSOR);
    while ((float)product(b) == product(b)) {
        scales(b, FILTER)[0] = gen_ordinary_scale(&b->random);
    }
    if (gen_turn(b, 2) == 1) {
        add_bias(b, (float)product(b));
    }
    b->why = gives_pairs(b) ? "one filter scale serves every channel, and the product is exact"
                            : "the product of the scales is rounded to f32; the quotient is not";
}

// The error is one unit and the output's scale is 50, so their quotient is the double 0.02 itself.
static void bias_scale_on_limit(gen_builder *b)
{
    gen_describe_conv(b, QX_U8, 3, GEN_PER_TENSOR);
    scales(b, INPUT)[0] = gen_power_of_two(&b->random, -6, -2);
    scales(b, FILTER)[0] = gen_power_of_two(&b->random, -6, -2);
    const double unit = product(b) / 8;
    scales(b, OUTPUT)[0] = (float)(50 * unit);
    add_bias(b, (float)(product(b) + (b->number % 2 == 0 ? unit : -unit)));
    b->why = "a bias scale exactly 0.02 output steps from the product is accepted";
}

void gen_conv_bias_scale(gen_builder *b)
{
    if (gen_ends_round(b, gives_pairs(b) ? 26 : 42, 2)) {
        bias_scale_on_limit(b);
        return;
    }
    const bool beyond = gen_turn(b, 2) == 1;
    const int side = gen_turn(b, 2) == 0 ? 1 : -1;
    const bool ignored = gives_pairs(b) && gen_turn(b, 3) == 2;
    gen_describe_conv(b, ignored ? QX_I8 : QX_U8, 3, GEN_PER_TENSOR);
    const double exact = product(b);
    scales(b, OUTPUT)[0] = (float)(exact * gen_f32(&b->random, -3, side > 0 ? 9 : 3));
    const double output = scales(b, OUTPUT)[0];
    float scale = gen_ulps((float)(exact + side * 0.02 * output), 2 * side);
    while (fabs(exact - scale) / output > 0.02) {
        scale = gen_ulps(scale, -side);
    }
    add_bias(b, ignored ? 64 * (float)(exact + output) : gen_ulps(scale, beyond ? side : 0));
    b->why = ignored ? "the bias's scale is looked at only with a u8 input"
                     : arena_print(&b->memory, "the %s 0.02 output steps %s the exact product",
                                   beyond ? "first bias scale beyond" : "last bias scale within",
                                   side > 0 ? "above" : "below");
}

static void spoil_filter(gen_builder *b, size_t fault)
{
    if (fault == 0 || !gives_pairs(b)) {
        gen_describe_conv(b, QX_U8, 3, 0);
        b->why = "the filter is per channel, where only per tensor is defined";
        return;
    }
    gen_describe_conv(b, QX_I8, 3, 0);
    const gen_frame frame = {{4, {fault == 1 ? 3 : 4, 3, 2, 1}}, 0};
    b->inputs[FILTER] = gen_quantized(b, fault == 1 ? QX_I16 : QX_I8, frame);
    b->why = fault == 1 ? "a filter that is per channel is i16"
                        : "the filter has one scale more than there are channels";
}

static void spoil_activations(gen_builder *b)
{
    const size_t tensor = b->number % 2 == 0 ? INPUT : OUTPUT;
    const bool has_axis = b->number / 2 % 2 == 0;
    gen_describe_conv(b, QX_I8, 3, GEN_PER_TENSOR);
    const gen_frame frame = {b->inputs[tensor].shape, has_axis ? 1 : GEN_PER_TENSOR};
    b->inputs[tensor] = has_axis || gives_pairs(b)
                            ? gen_quantized(b, has_axis ? QX_I8 : QX_I32, frame)
                            : gen_plain(QX_F32, frame.shape);
    b->why = arena_print(&b->memory, "the %s %s", subjects[tensor],
                         has_axis ? "is per channel" : "has a type that isn't defined there");
}

void gen_conv_refusals(gen_builder *b)
{
    if (gen_ends_round(b, gives_pairs(b) ? 37 : 26, 4)) {
        spoil_activations(b);
        return;
    }
    static const size_t tensors[] = {INPUT, FILTER, OUTPUT};
    const size_t fault = gen_turn(b, GEN_ENCODING_FAULTS + 4);
    const size_t tensor = GEN_TURN_OF(b, tensors);
    if (fault < GEN_ENCODING_FAULTS) {
        gen_describe_conv(b, QX_I8, 3, gives_pairs(b) ? 0 : GEN_PER_TENSOR);
        gen_spoil_encoding(b, &b->inputs[tensor], subjects[tensor], fault);
    } else if (fault == GEN_ENCODING_FAULTS) {
        gen_describe_conv(b, QX_U8, 3, GEN_PER_TENSOR);
        scales(b, INPUT)[0] = 0x1p64F;
        scales(b, FILTER)[0] = 0x1p64F;
        b->why = "the product of the scales is infinite in f32";
    } else {
        spoil_filter(b, fault - GEN_ENCODING_FAULTS - 1);
    }
}
