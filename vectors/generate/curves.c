// Families of softmax, logistic and tanh.
#include <math.h>

#include "layer_families.h"

static void describe(gen_builder *b, qx_shape shape, float scale)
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

static void build(gen_builder *b, qx_shape shape, gen_style style, const char *aim)
{
    describe(b, shape, gen_f32(&b->random, -6, -3));
    gen_fill_layer(b, style);
    gen_explain(b, aim);
}

void gen_sound_curve(gen_builder *b)
{
    build(b, (qx_shape){2, {3, 7}}, GEN_SPREAD, "");
}

static void codes(gen_builder *b)
{
    static const int exponents[] = {-4, -5, -3, -6, -2, -7, -1, -4, 0, -10, 1, -5, -20};
    const int exponent = GEN_TURN_OF(b, exponents);
    const bool softmax = b->call.op == QX_OP_SOFTMAX;
    describe(b, softmax ? (qx_shape){2, {256, 2}} : (qx_shape){1, {256}},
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
    build(b, (qx_shape){2, {2, 9}}, GEN_SPREAD, "a scale at which an output is about to change");
    gen_bisect_scale(b, gen_scales(b->inputs), 1 << 19, !gen_one_in(&b->random, 2));
}

// One place of the scale moves an exponential by several units. So this tries many betas, and keeps
// the product of the two that is nearest to where the first share vanishes.
static void approach_vanishing(gen_builder *b, int distance, bool after)
{
    float *scale = gen_scales(b->inputs);
    float best_scale = after ? INFINITY : 0;
    float best_beta = 1;
    for (size_t attempt = 0; attempt < 12; attempt++) {
        b->attrs.beta = gen_f32(&b->random, 0, 0);
        *scale = 4.5F / (float)distance / b->attrs.beta;
        gen_bisect_scale_for(b, 1, scale, 1 << 22, after);
        if (((double)*scale * b->attrs.beta < (double)best_scale * best_beta) == after) {
            best_scale = *scale;
            best_beta = b->attrs.beta;
        }
    }
    *scale = best_scale;
    b->attrs.beta = best_beta;
}

// With a sum just below 4, a unit of the exponential is just over half a unit of the high multiply,
// so the last bits of the sum's inverse decide which way that rounds.
static void least_share_of_full_sum(gen_builder *b)
{
    const int distance = gen_int(&b->random, 100, 255);
    describe(b, (qx_shape){2, {1, 5}}, 1);
    memset(b->inputs->data, INT8_MAX, 5);
    gen_put(b->inputs, 0, INT8_MAX - distance);
    gen_put(b->inputs, 1, INT8_MAX - 1);
    approach_vanishing(b, distance, b->number % 2 == 1);
    gen_explain(b, "a scale and beta at which the least share is about to vanish");
}

// A share of half a step moves least with the scale, so the last bits of its product decide.
static void least_share(gen_builder *b)
{
    if (gen_ends_round(b, 104, 32)) {
        least_share_of_full_sum(b);
        return;
    }
    const int distance = gen_int(&b->random, 100, 255);
    const size_t length = 2 + b->number / 2 % 3;
    describe(b, (qx_shape){2, {1, length}}, 1);
    b->attrs.beta = 1;
    for (size_t i = 0; i < length; i++) {
        gen_put(b->inputs, i, INT8_MAX - (i == 0 ? distance : 0));
    }
    // The first share is half a step where the exponent is -ln(511 / (length - 1)).
    static const float exponents[] = {6.236F, 5.543F, 5.138F};
    *gen_scales(b->inputs) = exponents[length - 2] * 0.999F / (float)distance;
    gen_bisect_scale(b, gen_scales(b->inputs), 1 << 16, b->number % 2 == 1);
    gen_explain(b, "a scale at which the least share is about to vanish");
}

static void shapes(gen_builder *b)
{
    const size_t rank = (b->number + 3) % 7 + (b->call.op == QX_OP_SOFTMAX);
    qx_shape shape = gen_small_shape(b, rank, 300);
    if (b->number % 8 == 7 && rank != 0) {
        shape.dims[gen_below(&b->random, rank)] = 0;
    }
    build(b, shape, b->number % 5 == 4 ? GEN_EXTREMES : GEN_SPREAD, "every rank, and no elements");
}

static void tails(gen_builder *b)
{
    const size_t rows = b->call.op == QX_OP_SOFTMAX ? 2 + gen_below(&b->random, 4) : 1;
    build(b, (qx_shape){2, {rows, gen_tile_size(b->number)}}, GEN_SPREAD,
          "lengths around the size of a vector");
}

static void combinations(gen_builder *b)
{
    const qx_shape shape = gen_long_shape(b);
    describe(b, shape, gen_f32(&b->random, -6, -3));
    gen_end_zero_point(b, b->inputs);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, GEN_LONG_AIM);
}

static void classes(gen_builder *b)
{
    build(b, (qx_shape){2, {40, 2 + b->number % 12}}, GEN_SPREAD,
          "many short rows, as classifiers have");
}

static void cutoff(gen_builder *b)
{
    static const int exponents[] = {-2, -3, -1, 0, 2, 4, 6, -24, -12};
    const int exponent = GEN_TURN_OF(b, exponents);
    describe(b, (qx_shape){2, {6, 21}}, gen_f32(&b->random, exponent, exponent));
    b->attrs.beta = exponent < -20 ? 1 : b->attrs.beta;
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, "codes around the distance at which they stop counting");
}

static void long_rows(gen_builder *b)
{
    static const size_t lengths[] = {1001, 511, 2050, 300, 4100, 383, 384};
    build(b, (qx_shape){2, {2, GEN_TURN_OF(b, lengths)}}, GEN_SPREAD, "long rows");
}

// Rows of equal codes, whose sums are the largest that a length allows.
static void build_flat(gen_builder *b, size_t length)
{
    describe(b, (qx_shape){2, {1, length}}, gen_f32(&b->random, -6, -3));
    memset(b->inputs->data, gen_int(&b->random, 0, 255), length);
    gen_explain(b, "a row of equal codes");
}

static void flat(gen_builder *b)
{
    static const size_t lengths[] = {511, 1, 2, 3, 4, 170, 171, 256};
    build_flat(b, GEN_TURN_OF(b, lengths));
}

static void saturation(gen_builder *b)
{
    static const size_t lengths[] = {512, 513, 4096, 8200};
    build_flat(b, GEN_TURN_OF(b, lengths));
}

static void extensions(gen_builder *b)
{
    static const int exponents[] = {3, -29, 10, -40};
    const int exponent = GEN_TURN_OF(b, exponents);
    describe(b, (qx_shape){1, {256}}, gen_f32(&b->random, exponent, exponent));
    gen_count_codes(b, b->inputs);
}

#define CURVES(...) GEN_THREE_OPS(QX_OP_SOFTMAX, GEN_TFLM, __VA_ARGS__)

const gen_family gen_curve_families[] = {
    CURVES("codes", codes, 26, 6),
    CURVES("rounding", rounding, 20, 4),
    CURVES("combinations", combinations, GEN_LONG_SHAPES, 0),
    CURVES("shapes", shapes, 8, 0),
    {QX_OP_SOFTMAX, GEN_TFLM, "tails", tails, 30, 4},
    GEN_TWO_OPS(QX_OP_LOGISTIC, GEN_TFLM, "tails", tails, 12, 0),
    {QX_OP_SOFTMAX, GEN_TFLM, "least-share", least_share, 104, 12},
    {QX_OP_SOFTMAX, GEN_TFLM, "classes", classes, 12, 4},
    {QX_OP_SOFTMAX, GEN_TFLM, "cutoff", cutoff, 18, 9},
    {QX_OP_SOFTMAX, GEN_TFLM, "long-rows", long_rows, 7, 1},
    {QX_OP_SOFTMAX, GEN_TFLM, "flat", flat, 8, 0},
    {QX_OP_SOFTMAX, GEN_TFLM, "saturation", saturation, 4, 0},
    GEN_TWO_OPS(QX_OP_LOGISTIC, QX_BIT(QX_PROFILE_TFLM), "extensions", extensions, 4, 0),
    {0},
};
