// Families of softmax, logistic and tanh.
#include "curves.h"

void gen_describe_curve(gen_builder *b, qx_shape shape, float scale)
{
    const bool is_tanh = b->call.op == QX_OP_TANH;
    *gen_scales(gen_input(b, gen_activations(b, QX_I8, shape))) = scale;
    const qx_tensor *output = gen_output(b, gen_activations(b, QX_I8, shape));
    *gen_scales(output) = is_tanh ? 0x1p-7F : 0x1p-8F;
    *gen_zero_points(output) = is_tanh ? 0 : -128;
    if (b->call.op == QX_OP_SOFTMAX && gen_one_in(&b->random, 2)) {
        b->attrs.beta = gen_f32(&b->random, -2, 1);
    }
}

void gen_build_curve(gen_builder *b, qx_shape shape, gen_style style, const char *aim)
{
    gen_describe_curve(b, shape, gen_f32(&b->random, -6, -3));
    gen_fill_layer(b, style);
    gen_explain(b, aim);
}

void gen_sound_curve(gen_builder *b)
{
    gen_build_curve(b, (qx_shape){2, {3, 7}}, GEN_SPREAD, "");
}

static void codes(gen_builder *b)
{
    static const int exponents[] = {-4, -5, -3, -6, -2, -7, -1, -4, 0, -10, 1, -5, -20};
    const int exponent = GEN_TURN_OF(b, exponents);
    const bool softmax = b->call.op == QX_OP_SOFTMAX;
    gen_describe_curve(
        b, softmax ? (qx_shape){2, {256, 2}} : (qx_shape){1, {256}},
        (b->number % 4 == 3 ? gen_power_of_two : gen_f32)(&b->random, exponent, exponent));
    if (b->number % 3 == 2) {
        gen_push_zero_point(b, b->inputs);
    }
    if (!softmax) {
        gen_count_codes(b, b->inputs);
        return;
    }
    for (size_t row = 0; row < 256; row++) {
        gen_put(b->inputs, 2 * row + row % 2, INT8_MAX);
        gen_put(b->inputs, 2 * row + 1 - row % 2, INT8_MIN + (int64_t)row);
    }
    b->why = "every code of i8, in a row with the largest";
}

static void rounding(gen_builder *b)
{
    gen_build_curve(b, (qx_shape){2, {2, 9}}, GEN_SPREAD,
                    "a scale at which an output is about to change");
    gen_bisect_scale(b, gen_scales(b->inputs), 1 << 19, !gen_one_in(&b->random, 2));
}

static void shapes(gen_builder *b)
{
    const size_t rank = (b->number + 3) % 7 + (b->call.op == QX_OP_SOFTMAX);
    qx_shape shape = gen_small_shape(b, rank, 300);
    if (b->number % 8 == 7 && rank != 0) {
        shape.dims[gen_below(&b->random, rank)] = 0;
    }
    gen_build_curve(b, shape, b->number % 5 == 4 ? GEN_EXTREMES : GEN_SPREAD,
                    "every rank, and no elements");
}

void gen_curve_tails(gen_builder *b)
{
    const size_t rows = b->call.op == QX_OP_SOFTMAX ? 2 + gen_below(&b->random, 4) : 1;
    gen_build_curve(b, (qx_shape){2, {rows, gen_tile_size(b->number)}}, GEN_SPREAD,
                    "lengths around the size of a vector");
}

static void combinations(gen_builder *b)
{
    const qx_shape shape = gen_long_shape(b);
    gen_describe_curve(b, shape, gen_f32(&b->random, -6, -3));
    gen_end_zero_point(b, b->inputs);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, GEN_LONG_AIM);
}

static void extensions(gen_builder *b)
{
    static const int exponents[] = {3, -29, 10, -40};
    const int exponent = GEN_TURN_OF(b, exponents);
    gen_describe_curve(b, (qx_shape){1, {256}}, gen_f32(&b->random, exponent, exponent));
    gen_count_codes(b, b->inputs);
}

void gen_fill_sigmoid(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    const double reach = 4 / gen_scale(input, 0);
    gen_fill_in_style(b, input, gen_codes_near(input, qx_zero_point_of(input, 0), reach), style);
}

static void networks(gen_builder *b)
{
    static const size_t classes[] = {10, 2, 3, 4, 12, 16, 21, 35, 64, 100, 1000, 1001};
    const size_t length = GEN_TURN_OF(b, classes);
    const size_t rows = gen_turn(b, 2) == 0 || length > 100 ? 1 : 6;
    gen_build_curve(b, (qx_shape){2, {rows, length}}, GEN_SPREAD, "the usual counts of classes");
}

const gen_family gen_curve_families[] = {
    {GEN_TFLM, "codes", codes, 26, 6},
    {GEN_TFLM, "rounding", rounding, 20, 4},
    {GEN_TFLM, "combinations", combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "shapes", shapes, 8, 0},
    {GEN_TFLM, "networks", networks, 24, 0},
    {0},
};

const gen_family gen_sigmoid_families[] = {
    {GEN_TFLM, "tails", gen_curve_tails, 12, 0},
    {QX_BIT(QX_PROFILE_TFLM), "extensions", extensions, 4, 0},
    {0},
};
