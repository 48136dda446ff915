// Cases of activation_range.
#include "generate/encodings.h"
#include "generate/float_edges.h"
#include "generate/layer_data.h"

static const qx_activation bounded[] = {QX_ACTIVATION_RELU_N1_TO_1, QX_ACTIVATION_RELU6};

static qx_tensor *layer(gen_builder *b, qx_type type, qx_activation activation)
{
    const gen_frame frame = {{4, {1, 3, 2, 5}}, GEN_PER_TENSOR};
    b->attrs.activation = activation;
    gen_output(b, gen_list(type == QX_F32 ? QX_F32 : QX_I32, 2));
    return gen_input(b,
                     type == QX_F32 ? gen_plain(type, frame.shape) : gen_quantized(b, type, frame));
}

static qx_tensor *bounded_layer(gen_builder *b)
{
    const qx_activation activation = GEN_TURN_OF(b, bounded);
    return layer(b, gen_type_turn(b, QX_ACTIVATION_TYPES), activation);
}

static double upper_end(const gen_builder *b)
{
    return b->attrs.activation == QX_ACTIVATION_RELU6 ? 6 : 1;
}

static void rounding(gen_builder *b)
{
    static const int places[] = {0, 0, 1, -1, 0};
    const qx_tensor *output = bounded_layer(b);
    const int place = GEN_TURN_OF(b, places);
    gen_scales(output)[0] = gen_scale_for_tie(&b->random, upper_end(b), output->type, place);
    b->why = place == 0 ? "the bound's quotient rounds to a tie in f32, and goes away from zero"
                        : "the scale is one f32 from putting the bound on a tie";
}

static void clamping(gen_builder *b)
{
    const qx_tensor *output = bounded_layer(b);
    const size_t kind = gen_turn(b, 3);
    gen_scales(output)[0] = kind == 0   ? gen_f32(&b->random, -27, -17)
                            : kind == 1 ? (float)(upper_end(b) * 0x1.01p-31)
                                        : gen_f32(&b->random, 4, 100);
    b->why = kind < 2 ? "a bound beyond the type, by up to 31 bits, stops at its end"
                      : "a scale so large that both bounds are the zero point";
}

static void zero_point(gen_builder *b)
{
    const qx_activation activation = (qx_activation)((gen_turn(b, 4) + 1) % 4);
    gen_extreme_zero_points(b, layer(b, gen_type_turn(b, QX_ACTIVATION_TYPES), activation));
    b->why = "real zero is the zero point, and an open end is the type's";
}

static void real(gen_builder *b)
{
    layer(b, QX_F32, (qx_activation)gen_turn(b, 4));
    b->why = "an f32 layer's open end is the largest finite f32, not infinity";
}

static void overflow(gen_builder *b)
{
    const bool needs_quotient = gen_turn(b, 3) != 2;
    const qx_tensor *output =
        needs_quotient ? bounded_layer(b) : layer(b, QX_I8, (qx_activation)gen_turn(b, 2));
    gen_scales(output)[0] = b->number % 2 == 0 ? gen_ulps((float)(upper_end(b) * 0x1p-31), -2)
                                               : gen_f32(&b->random, -140, -33);
    b->why = needs_quotient ? "a bound of more than 2^31 steps is refused"
                            : "a tiny scale is no fault where no bound is divided by it";
}

static void refusals(gen_builder *b)
{
    const size_t fault = gen_turn(b, GEN_ENCODING_FAULTS + 3);
    qx_tensor *output =
        layer(b, fault == GEN_ENCODING_FAULTS ? QX_I32 : QX_I8, QX_ACTIVATION_RELU6);
    if (fault < GEN_ENCODING_FAULTS) {
        gen_spoil_encoding(b, output, "output", fault);
    } else if (fault == GEN_ENCODING_FAULTS) {
        b->why = "an i32 layer has no activation range";
    } else if (fault == GEN_ENCODING_FAULTS + 1) {
        *output = gen_quantized(b, QX_I8, (gen_frame){output->shape, 3});
        b->why = "the layer's output is per channel";
    } else {
        gen_scales(output)[0] = 6 * 0x1p-31F;
        b->why = "a bound of exactly 2^31 steps is refused";
    }
}

static const gen_family families[] = {
    {GEN_ALL, "rounding", rounding, 60, 6},
    {GEN_ALL, "clamping", clamping, 18, 6},
    {GEN_ALL, "zero-point", zero_point, 36, 12},
    {GEN_ALL, "f32", real, 4, 4},
    {GEN_ALL, "overflow", overflow, 12, 3},
    {GEN_ALL, "refusals", refusals, 10, 10},
    {0},
};

const gen_operation gen_activation_range_operation = {
    .families = {families},
};
