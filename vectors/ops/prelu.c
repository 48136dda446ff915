// Cases of prelu.
#include <math.h>

#include "relatives/binary.h"

static void last_bits(gen_builder *b)
{
    gen_catch_in_last_bits(b, "multiplier-in-f32");
}

// The slopes' multiplier is 1/2, 1 or 2, so its multiply is the only rounding.
static void coarse_slopes(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, gen_types_of(b->call.op));
    gen_describe_pair(b, type, (qx_shape){2, {7, 9}}, (qx_shape){1, {9}});
    *gen_scales(b->outputs) = *gen_scales(b->inputs);
    *gen_scales(&b->inputs[1]) = ldexpf(1, (int)(b->number / 3 % 3) - 1);
    for (const qx_tensor *operand = b->inputs; operand < b->inputs + 2; operand++) {
        gen_fill_in_style(b, operand, gen_codes_near(operand, qx_zero_point_of(operand, 0), 7),
                          GEN_SPREAD);
    }
    gen_explain(b, "slopes in steps of a half or more");
}

static const gen_family families[] = {
    {GEN_TFLM, "coarse-slopes", coarse_slopes, 9, 3},
    {GEN_TFLM, "last-bits", last_bits, 6, 0},
    {0},
};

const gen_operation gen_prelu_operation = {
    .families = {gen_pair_families, gen_rescaled_pair_families, families},
    .sound = gen_sound_pair,
};
