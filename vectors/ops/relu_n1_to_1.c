// Cases of relu_n1_to_1.
#include "relatives/functions.h"

// The bounds lie well within the output's codes.
static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_describe_elementwise(b, type, shape);
    *gen_scales(b->inputs) = gen_f32(&b->random, -8, -6);
    *gen_scales(b->outputs) = gen_f32(&b->random, -7, -6);
}

const gen_operation gen_relu_n1_to_1_operation = {
    .families = {gen_function_families, gen_rescaling_function_families, gen_rectifier_families},
    .describe = describe,
    .faults = {gen_overflowing_ratio},
};
