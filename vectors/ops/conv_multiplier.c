// Cases of conv_multiplier.
#include "relatives/conv_scales.h"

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
    gen_describe_conv(b, QX_U8, 3, GEN_PER_TENSOR);
    for (size_t i = 0; i < QX_COUNT_OF(tensors); i++) {
        const int exponent = kinds[kind].exponents[i];
        scales(b, tensors[i])[0] = gen_f32(&b->random, exponent, exponent);
    }
    b->why = kinds[kind].why;
}

static const gen_family families[] = {
    {GEN_ALL, "rounding", gen_conv_per_tensor, 24, 6},
    {GEN_ALL, "scales", extreme_scales, 8, 4},
    {GEN_ALL, "bias-scale", gen_conv_bias_scale, 42, 4},
    {GEN_ALL, "refusals", gen_conv_refusals, 26, 9},
    {0},
};

const gen_operation gen_conv_multiplier_operation = {
    .families = {families},
};
