// Cases of relu_n1_to_1.
#include "relatives/functions.h"

// The bounds lie well within the output's codes.
static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_describe_elementwise(b, type, shape);
    *gen_scales(b->inputs) = gen_f32(&b->random, -8, -6);
    *gen_scales(b->outputs) = gen_f32(&b->random, -7, -6);
}

// The shared family makes the output's scale so small that the bounds are refused.
static void saturation(gen_builder *b)
{
    gen_build_sound(b);
    *gen_scales(b->inputs) *= b->number % 2 == 0 ? 0x1p27F : 0x1p28F;
    gen_explain(b, "a left shift that passes the ends of i32");
}

static const gen_family families[] = {
    {GEN_F64, "last-bits", gen_ratio_last_bits, 0, 4},
    {GEN_TFLM, "clamping", gen_clamped_results, 4, 0},
    {GEN_TFLM, "saturation", saturation, 4, 0},
    {0},
};

const gen_operation gen_relu_n1_to_1_operation = {
    .families = {gen_function_families, families, gen_rectifier_families},
    .describe = describe,
    .faults = {gen_overflowing_ratio},
};
