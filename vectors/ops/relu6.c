// Cases of relu6.
#include <math.h>

#include "relatives/functions.h"

// Only u8 is rescaled.
static void magnify(gen_builder *b, int exponent, const char *aim)
{
    gen_describe(b, QX_U8, gen_row(256).shape);
    *gen_scales(b->inputs) = ldexpf(*gen_scales(b->inputs), exponent);
    gen_count_codes(b, b->inputs);
    gen_explain(b, aim);
}

static void clamping(gen_builder *b)
{
    magnify(b, 10 + (int)(b->number % 4), "results that would wrap in 16 bits");
}

static void saturation(gen_builder *b)
{
    magnify(b, 27 + (int)(b->number % 2), "a left shift that passes the ends of i32");
}

// The ratio's rounding to f32 decides an output, on one side of the change or on the other.
static void last_bits(gen_builder *b)
{
    magnify(b, 0, "a ratio of scales at which an output is about to change");
    gen_bisect_scale(b, gen_scales(b->outputs), 1 << 20, b->number % 2 == 0);
}

static const gen_family families[] = {
    {GEN_F64, "last-bits", last_bits, 0, 12},
    {GEN_TFLM, "clamping", clamping, 4, 0},
    {GEN_TFLM, "saturation", saturation, 2, 0},
    {0},
};

static const char *tiny_input_scale(gen_builder *b)
{
    *gen_scales(b->inputs) = 0x1p-30F;
    return "6 is more than 2^31 of the input's steps";
}

const gen_operation gen_relu6_operation = {
    .families = {gen_function_families, gen_rectifier_families, families},
    .describe = gen_describe_elementwise,
    .faults = {tiny_input_scale},
};
