// Cases of conv_multiplier and conv_params.
#include <math.h>

#include "encodings.h"
#include "families.h"
#include "float_edges.h"

enum {
    INPUT,
    FILTER,
    BIAS,
    OUTPUT
};

static const char *const subjects[] = {"input", "filter", "bias", "output"};

static bool gives_pairs(const gen_builder *b)
{
    return b->call.op == QX_OP_CONV_PARAMS;
}

static float *scales(const gen_builder *b, size_t tensor)
{
    return gen_scales(&b->inputs[tensor]);
}

static double product(const gen_builder *b)
{
    return (double)scales(b, INPUT)[0] * scales(b, FILTER)[0];
}

// A layer with no bias. A filter with an axis is a convolution's (0) or a depthwise one's (3).
static void describe(gen_builder *b, qx_type type, size_t channels, int32_t axis)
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

static void per_tensor(gen_builder *b)
{
    describe(b, gen_type_turn(b, QX_ACTIVATION_TYPES), 3, GEN_PER_TENSOR);
    while ((float)product(b) == product(b)) {
        scales(b, FILTER)[0] = gen_ordinary_scale(&b->random);
    }
    if (gen_turn(b, 2) == 1) {
        add_bias(b, (float)product(b));
    }
    b->why = gives_pairs(b) ? "one filter scale serves every channel, and the product is exact"
                            : "the product of the scales is rounded to f32; the quotient is not";
}

static void per_channel(gen_builder *b, size_t channels)
{
    const qx_type type = gen_type_turn(b, QX_ONLY(QX_I8) | QX_ONLY(QX_I16));
    describe(b, type, channels, gen_turn(b, 2) == 0 ? 0 : 3);
}

static void channels(gen_builder *b)
{
    static const size_t counts[] = {19, 259, 1, 2, 3, 7, 8, 16, 33, 64};
    per_channel(b, GEN_TURN_OF(b, counts));
    b->why = "each channel has its own multiplier and shift, from a product kept in double";
}

// Two odd numbers of 16 bits whose product has 32, so its last bit is a tie. A factor shared with
// the output's scale cancels only if the product comes before the division.
static void rounding(gen_builder *b)
{
    per_channel(b, 11);
    const int shared = gen_int(&b->random, 1, 127) | 1;
    scales(b, INPUT)[0] = (float)ldexp(gen_int(&b->random, 46341, 65535) | 1, -20);
    scales(b, OUTPUT)[0] = (float)ldexp(shared, -10);
    for (size_t c = 0; c < 11; c++) {
        const int odd = gen_int(&b->random, 46341, 65535) | 1;
        scales(b, FILTER)[c] = (float)ldexp(odd * shared, gen_int(&b->random, -34, -26));
    }
    b->why = "each real multiplier is a tie in its 32nd bit, and goes away from zero";
}

// (1 + e)(1 - e) is within 2^-32 of 1.
static void carry(gen_builder *b)
{
    per_channel(b, 5);
    const double excess = gen_int(&b->random, 1, 100) * 0x1p-23;
    scales(b, INPUT)[0] = (float)((1 + excess) / 16);
    scales(b, OUTPUT)[0] = gen_power_of_two(&b->random, -6, -1);
    for (size_t c = 0; c < 5; c++) {
        scales(b, FILTER)[c] = (float)((1 - excess) * gen_power_of_two(&b->random, -12, 4));
    }
    b->why = "each multiplier rounds up to 2^31, so it is halved and its shift grows";
}

static void clamping(gen_builder *b)
{
    per_channel(b, 13);
    const double unit = (double)scales(b, OUTPUT)[0] / scales(b, INPUT)[0];
    static const int exponents[] = {-60, -34, -33, -32, -31, -1, 0, 1, 28, 29, 30, 31, 50};
    for (size_t c = 0; c < QX_COUNT_OF(exponents); c++) {
        scales(b, FILTER)[c] = (float)(unit * gen_f32(&b->random, exponents[c], exponents[c]));
    }
    b->why = "a dead channel gives (0, 0), and a huge one is capped in tflm-single only";
}

static void activations(gen_builder *b)
{
    const bool six = gen_turn(b, 2) == 1;
    per_tensor(b);
    b->attrs.activation = six ? QX_ACTIVATION_RELU6 : QX_ACTIVATION_RELU_N1_TO_1;
    scales(b, OUTPUT)[0] = gen_scale_for_tie(&b->random, six ? 6 : 1, b->inputs[OUTPUT].type, 0);
    b->why = "the bounds come from the output's scale and zero point, and fall on ties";
}

static void extreme_scales(gen_builder *b)
{
    static const struct {
        int exponents[3];
        const char *why;
    } kinds[] = {
        {{-70, -68, -120}, "a subnormal product keeps the bits that f32 has there"},
        {{-90, -80, -120}, "a product that underflows in f32 gives 0"},
        {{60, 60, -100}, "a quotient beyond the largest f32 is finite in double"},
        {{-60, -60, 100}, "a quotient below the smallest f32 isn't 0 in double"},
    };
    static const size_t tensors[] = {INPUT, FILTER, OUTPUT};
    const size_t kind = gen_turn(b, QX_COUNT_OF(kinds));
    describe(b, QX_U8, 3, GEN_PER_TENSOR);
    for (size_t i = 0; i < QX_COUNT_OF(tensors); i++) {
        const int exponent = kinds[kind].exponents[i];
        scales(b, tensors[i])[0] = gen_f32(&b->random, exponent, exponent);
    }
    b->why = kinds[kind].why;
}

// The error is one unit and the output's scale is 50, so their quotient is the double 0.02 itself.
static void bias_scale_on_limit(gen_builder *b)
{
    describe(b, QX_U8, 3, GEN_PER_TENSOR);
    scales(b, INPUT)[0] = gen_power_of_two(&b->random, -6, -2);
    scales(b, FILTER)[0] = gen_power_of_two(&b->random, -6, -2);
    const double unit = product(b) / 8;
    scales(b, OUTPUT)[0] = (float)(50 * unit);
    add_bias(b, (float)(product(b) + (b->number % 2 == 0 ? unit : -unit)));
    b->why = "a bias scale exactly 0.02 output steps from the product is accepted";
}

static void bias_scale(gen_builder *b)
{
    if (gen_ends_round(b, gives_pairs(b) ? 26 : 42, 2)) {
        bias_scale_on_limit(b);
        return;
    }
    const bool beyond = gen_turn(b, 2) == 1;
    const int side = gen_turn(b, 2) == 0 ? 1 : -1;
    const bool ignored = gives_pairs(b) && gen_turn(b, 3) == 2;
    describe(b, ignored ? QX_I8 : QX_U8, 3, GEN_PER_TENSOR);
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
        describe(b, QX_U8, 3, 0);
        b->why = "the filter is per channel, where only per tensor is defined";
        return;
    }
    describe(b, QX_I8, 3, 0);
    const gen_frame frame = {{4, {fault == 1 ? 3 : 4, 3, 2, 1}}, 0};
    b->inputs[FILTER] = gen_quantized(b, fault == 1 ? QX_I16 : QX_I8, frame);
    b->why = fault == 1 ? "a filter that is per channel is i16"
                        : "the filter has one scale more than there are channels";
}

static void spoil_activations(gen_builder *b)
{
    const size_t tensor = b->number % 2 == 0 ? INPUT : OUTPUT;
    const bool has_axis = b->number / 2 % 2 == 0;
    describe(b, QX_I8, 3, GEN_PER_TENSOR);
    const gen_frame frame = {b->inputs[tensor].shape, has_axis ? 1 : GEN_PER_TENSOR};
    b->inputs[tensor] = has_axis || gives_pairs(b)
                            ? gen_quantized(b, has_axis ? QX_I8 : QX_I32, frame)
                            : gen_plain(QX_F32, frame.shape);
    b->why = arena_print(&b->memory, "the %s %s", subjects[tensor],
                         has_axis ? "is per channel" : "has a type that isn't defined there");
}

static void refusals(gen_builder *b)
{
    if (gen_ends_round(b, gives_pairs(b) ? 37 : 26, 4)) {
        spoil_activations(b);
        return;
    }
    static const size_t tensors[] = {INPUT, FILTER, OUTPUT};
    const size_t fault = gen_turn(b, GEN_ENCODING_FAULTS + 4);
    const size_t tensor = GEN_TURN_OF(b, tensors);
    if (fault < GEN_ENCODING_FAULTS) {
        describe(b, QX_I8, 3, gives_pairs(b) ? 0 : GEN_PER_TENSOR);
        gen_spoil_encoding(b, &b->inputs[tensor], subjects[tensor], fault);
    } else if (fault == GEN_ENCODING_FAULTS) {
        describe(b, QX_U8, 3, GEN_PER_TENSOR);
        scales(b, INPUT)[0] = 0x1p64F;
        scales(b, FILTER)[0] = 0x1p64F;
        b->why = "the product of the scales is infinite in f32";
    } else {
        spoil_filter(b, fault - GEN_ENCODING_FAULTS - 1);
    }
}

const gen_family gen_convolution_families[] = {
    {QX_OP_CONV_MULTIPLIER, GEN_ALL, "rounding", per_tensor, 24, 6},
    {QX_OP_CONV_MULTIPLIER, GEN_ALL, "scales", extreme_scales, 8, 4},
    {QX_OP_CONV_MULTIPLIER, GEN_ALL, "bias-scale", bias_scale, 42, 4},
    {QX_OP_CONV_MULTIPLIER, GEN_ALL, "refusals", refusals, 26, 9},
    {QX_OP_CONV_PARAMS, GEN_ALL, "channels", channels, 40, 10},
    {QX_OP_CONV_PARAMS, GEN_ALL, "per-tensor", per_tensor, 18, 6},
    {QX_OP_CONV_PARAMS, GEN_ALL, "rounding", rounding, 12, 4},
    {QX_OP_CONV_PARAMS, GEN_ALL, "carry", carry, 4, 4},
    {QX_OP_CONV_PARAMS, GEN_ALL, "clamping", clamping, 4, 4},
    {QX_OP_CONV_PARAMS, GEN_ALL, "activations", activations, 12, 4},
    {QX_OP_CONV_PARAMS, GEN_ALL, "bias-scale", bias_scale, 26, 4},
    {QX_OP_CONV_PARAMS, GEN_ALL, "refusals", refusals, 37, 11},
    {0},
};
