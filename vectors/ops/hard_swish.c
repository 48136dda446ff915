// Cases of hard_swish.
#include <math.h>

#include "relatives/functions.h"

// Every code, with an input scale of about 2^exponent and an output scale 2^gap times that.
static void build_row(gen_builder *b, int exponent, int gap, const char *aim)
{
    gen_describe_elementwise(b, b->number % 5 == 4 ? QX_U8 : QX_I8, (qx_shape){1, {256}});
    *gen_scales(b->inputs) = gen_f32(&b->random, exponent, exponent);
    *gen_scales(b->outputs) = gen_f32(&b->random, exponent + gap, exponent + gap);
    gen_count_codes(b, b->inputs);
    gen_explain(b, aim);
}

// The gate's shift is 0 for input scales from 3/512 up to 3/256.
static void gate_shifts(gen_builder *b)
{
    static const int exponents[] = {-8, -7, -9, -6, -3, -1, 1, 4, 22, -14, -22, -23, -24, -41};
    const int exponent = GEN_TURN_OF(b, exponents);
    build_row(b, exponent, -gen_int(&b->random, 0, 6), "a gate that shifts left, right or not");
}

// In place of the shared family, whose smallest output scales are refused.
static void scales(gen_builder *b)
{
    static const int gaps[] = {9, -6, 8, 10, 7, 24, 26, 0, 3, -3};
    build_row(b, -5, GEN_TURN_OF(b, gaps), "last shifts near 0, 16 and 31 places");
}

// With a last shift of 0, the low bits of both multipliers reach the output.
static void multiplier_rounding(gen_builder *b)
{
    build_row(b, gen_int(&b->random, -9, -3), 0, "a multiplier whose 15 bits are about to change");
    const float margin = gen_f32(&b->random, 0, 0) + 0x1p-6F; // the bisection stays within it
    *gen_scales(b->outputs) = *gen_scales(b->inputs) * margin / 128;
    gen_bisect_scale(b, gen_scales(b->inputs), 1 << 12, gen_one_in(&b->random, 2));
}

// Rounding to 15 bits would carry out of such a multiplier.
static void full_multipliers(gen_builder *b)
{
    build_row(b, -5, 0, "multipliers just below a power of two");
    *gen_scales(b->inputs) = nextafterf(ldexpf(3, gen_int(&b->random, -9, -5)), 0);
    *gen_scales(b->outputs) = ldexpf(nextafterf(*gen_scales(b->inputs), 1), -(int)gen_turn(b, 8));
}

// The input's scale is subnormal after the division by 128, or even before it.
static void tiny_scales(gen_builder *b)
{
    build_row(b, -120, -2, "scales whose quotients lose bits in f32");
    const int places = -(int)gen_turn(b, 24);
    *gen_scales(b->inputs) = ldexpf(*gen_scales(b->inputs), places);
    *gen_scales(b->outputs) = ldexpf(*gen_scales(b->outputs), places);
}

static void saturation(gen_builder *b)
{
    build_row(b, gen_int(&b->random, 26, 100), 0, "a gate that shifts left by 31 places or more");
}

static const gen_family families[] = {
    {GEN_TFLM | GEN_F64, "gate-shifts", gate_shifts, 56, 14},
    {GEN_TFLM | GEN_F64, "scales", scales, 30, 10},
    {GEN_TFLM | GEN_F64, "multiplier-rounding", multiplier_rounding, 96, 96},
    {GEN_TFLM | GEN_F64, "full-multipliers", full_multipliers, 16, 8},
    {GEN_TFLM | GEN_F64, "tiny-scales", tiny_scales, 24, 24},
    {QX_BIT(QX_PROFILE_TFLM), "saturation", saturation, 4, 0}, // tflm-single caps the shift
    {0},
};

static const char *small_output_scale(gen_builder *b)
{
    *gen_scales(b->outputs) = *gen_scales(b->inputs) / 128;
    return "the output's scale is 1/128 of the input's";
}

static const char *overflowing_multiplier(gen_builder *b)
{
    *gen_scales(b->inputs) = *gen_scales(b->outputs) = 0x1p122F;
    return "a multiplier beyond every f32";
}

const gen_operation gen_hard_swish_operation = {
    .families = {gen_function_families, families},
    .describe = gen_describe_elementwise,
    .faults = {small_output_scale, overflowing_multiplier},
};
