// Cases of exp.
#include "relatives/functions.h"

// The output's range ends near the largest result, and starts at 0.
static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_describe_elementwise(b, type, shape);
    const int exponent = type == QX_I16 ? -14 : -6;
    *gen_scales(b->inputs) = gen_f32(&b->random, exponent, exponent);
    *gen_scales(b->outputs) = gen_f32(&b->random, exponent + 1, exponent + 4);
    *gen_zero_points(b->outputs) = type == QX_I16 ? 0 : INT8_MIN;
}

// In place of the shared family, which is slow in i16: a code on every chord. A coarse scale
// bends the samples so far that some rises wrap.
static void large(gen_builder *b)
{
    describe(b, QX_I16, gen_row(512).shape);
    const int exponent = -14 + 2 * (int)gen_turn(b, 3);
    *gen_scales(b->inputs) = gen_f32(&b->random, exponent, exponent);
    for (int i = 0; i < 512; i++) {
        gen_put(b->inputs, (size_t)i, INT16_MIN + 128 * i + gen_int(&b->random, 0, 127));
    }
    gen_explain(b, "a code between every two samples");
}

static void extensions(gen_builder *b)
{
    describe(b, gen_type_turn(b, gen_types_of(b->call.op)), gen_row(256).shape);
    *gen_scales(b->inputs) = b->number < 2 ? 1 : 0x1p120F;
    gen_count_codes(b, b->inputs);
    gen_explain(b, "results beyond every f32");
}

static const gen_family families[] = {
    {GEN_TFLM, "large", large, 6, 0},
    {GEN_TFLM, "clamping", gen_clamped_results, 4, 0},
    {GEN_TFLM, "extensions", extensions, 4, 0},
    {0},
};

const gen_operation gen_exp_operation = {
    .families = {gen_function_families, families},
    .describe = describe,
    .fill = gen_fill_whole_ranges,
};
