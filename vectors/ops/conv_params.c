// Cases of conv_params.
#include <math.h>

#include "generate/float_edges.h"
#include "relatives/conv_scales.h"

static void per_channel(gen_builder *b, size_t channels)
{
    const qx_type type = gen_type_turn(b, QX_ONLY(QX_I8) | QX_ONLY(QX_I16));
    gen_describe_conv(b, type, channels, gen_turn(b, 2) == 0 ? 0 : 3);
}

static void channels(gen_builder *b)
{
    static const size_t counts[] = {19, 259, 1, 2, 3, 7, 8, 16, 33, 64};
    per_channel(b, GEN_TURN_OF(b, counts));
    b->why = "each channel has its own multiplier and shift, from a product kept in double";
}

// Two odd numbers of 16 bits whose product has 32, so its last bit is a tie. A factor shared with
// the output's scale cancels only if the product comes before the division.
static void rounding(gen_builder *b)
{
    per_channel(b, 11);
    const int shared = gen_int(&b->random, 1, 127) | 1;
    scales(b, INPUT)[0] = (float)ldexp(gen_int(&b->random, 46341, 65535) | 1, -20);
    scales(b, OUTPUT)[0] = (float)ldexp(shared, -10);
    for (size_t c = 0; c < 11; c++) {
        const int odd = gen_int(&b->random, 46341, 65535) | 1;
        scales(b, FILTER)[c] = (float)ldexp(odd * shared, gen_int(&b->random, -34, -26));
    }
    b->why = "each real multiplier is a tie in its 32nd bit, and goes away from zero";
}

// (1 + e)(1 - e) is within 2^-32 of 1.
static void carry(gen_builder *b)
{
    per_channel(b, 5);
    const double excess = gen_int(&b->random, 1, 100) * 0x1p-23;
    scales(b, INPUT)[0] = (float)((1 + excess) / 16);
    scales(b, OUTPUT)[0] = gen_power_of_two(&b->random, -6, -1);
    for (size_t c = 0; c < 5; c++) {
        scales(b, FILTER)[c] = (float)((1 - excess) * gen_power_of_two(&b->random, -12, 4));
    }
    b->why = "each multiplier rounds up to 2^31, so it is halved and its shift grows";
}

static void clamping(gen_builder *b)
{
    per_channel(b, 13);
    const double unit = (double)scales(b, OUTPUT)[0] / scales(b, INPUT)[0];
    static const int exponents[] = {-60, -34, -33, -32, -31, -1, 0, 1, 28, 29, 30, 31, 50};
    for (size_t c = 0; c < QX_COUNT_OF(exponents); c++) {
        scales(b, FILTER)[c] = (float)(unit * gen_f32(&b->random, exponents[c], exponents[c]));
    }
    b->why = "a dead channel gives (0, 0), and a huge one is capped in tflm-single only";
}

static void activations(gen_builder *b)
{
    const bool six = gen_turn(b, 2) == 1;
    gen_conv_per_tensor(b);
    b->attrs.activation = six ? QX_ACTIVATION_RELU6 : QX_ACTIVATION_RELU_N1_TO_1;
    scales(b, OUTPUT)[0] = gen_scale_for_tie(&b->random, six ? 6 : 1, b->inputs[OUTPUT].type, 0);
    b->why = "the bounds come from the output's scale and zero point, and fall on ties";
}

static const gen_family families[] = {
    {GEN_ALL, "channels", channels, 40, 10},
    {GEN_ALL, "per-tensor", gen_conv_per_tensor, 18, 6},
    {GEN_ALL, "rounding", rounding, 12, 4},
    {GEN_ALL, "carry", carry, 4, 4},
    {GEN_ALL, "clamping", clamping, 4, 4},
    {GEN_ALL, "activations", activations, 12, 4},
    {GEN_ALL, "bias-scale", gen_conv_bias_scale, 26, 4},
    {GEN_ALL, "refusals", gen_conv_refusals, 37, 11},
    {0},
};

const gen_operation gen_conv_params_operation = {
    .families = {families},
};
