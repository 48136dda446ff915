// Families of the functions of one operand whose scales are free.
#include "functions.h"

static void describe_in_turn(gen_builder *b, qx_shape shape)
{
    gen_describe(b, gen_type_turn(b, gen_types_of(b->call.op)), shape);
}

static void tails(gen_builder *b)
{
    describe_in_turn(b, gen_row(gen_tile_size(b->number)).shape);
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, "lengths around the size of a vector");
}

static void networks(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, gen_types_of(b->call.op));
    gen_describe(b, type, gen_feature_map_turn(b));
    if (type != QX_I16) {
        *gen_zero_points(b->outputs) = (int32_t)qx_type_min(type);
    }
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, "a feature map, with a byte output's zero point at its least code");
}

const gen_family gen_function_families[] = {
    {GEN_TFLM | GEN_F64, "tails", tails, 18, 4},
    {GEN_TFLM | GEN_F64, "networks", networks, 6, 3},
    {0},
};

void gen_ratio_last_bits(gen_builder *b)
{
    gen_catch_in_last_bits(b, "multiplier-in-f32");
}

const gen_family gen_rescaling_function_families[] = {
    {GEN_F64, "last-bits", gen_ratio_last_bits, 0, 4},
    {GEN_TFLM, "clamping", gen_clamped_results, 4, 0},
    {GEN_TFLM, "saturation", gen_saturated_shift, 4, 0},
    {0},
};

// The bound lies on a tie or next to one, in the input's codes and in the output's.
static void bounds(gen_builder *b)
{
    describe_in_turn(b, gen_row(256).shape);
    const float end = b->call.op == QX_OP_RELU6 ? 6 : 1;
    const int steps = gen_int(&b->random, 8, 60) * (b->inputs->type == QX_I16 ? 256 : 1);
    const uint32_t tie = qx_bits_of_f32(end / ((float)steps + 0.5F));
    *gen_scales(b->inputs) = *gen_scales(b->outputs) =
        qx_f32_of_bits(tie + (uint32_t)gen_turn(b, 3) - 1);
    if (b->number % 2 == 0) {
        *gen_zero_points(b->outputs) = *gen_zero_points(b->inputs);
    }
    gen_count_codes(b, b->inputs);
    gen_explain(b, "equal scales, and a bound on or beside a tie");
}

const gen_family gen_rectifier_families[] = {
    {GEN_TFLM | GEN_F64, "bounds", bounds, 18, 9},
    {0},
};

const char *gen_overflowing_ratio(gen_builder *b)
{
    *gen_scales(b->inputs) = 0x1p100F;
    *gen_scales(b->outputs) = 0x1p-100F;
    return "a multiplier beyond every f32";
}
