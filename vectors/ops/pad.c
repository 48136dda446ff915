// Cases of pad.
#include "generate/layer_families.h"

static qx_shape padded(gen_builder *b, qx_shape shape)
{
    b->attrs.paddings.count = 2 * shape.rank;
    for (size_t i = 0; i < 2 * shape.rank; i++) {
        // A dimension of 1 is the one that a kernel is tempted to merge with its neighbour.
        const bool single = shape.rank == 4 && shape.dims[i / 2] == 1;
        const bool none = b->number != 0 && !single && gen_below(&b->random, shape.rank + 2) >= 3;
        const int most = shape.rank > 4 ? 1 : shape.rank > 2 ? 2 : 5;
        b->attrs.paddings.values[i] = none             ? 0
                                      : b->number == 0 ? (int32_t)(i % 3)
                                                       : gen_int(&b->random, 1, most);
        shape.dims[i / 2] += (size_t)b->attrs.paddings.values[i];
    }
    return shape;
}

static void ones(gen_builder *b)
{
    qx_shape shape = {4, {2 + b->number / 4 % 2, 2, 3, 2}};
    shape.dims[3 - b->number % 4] = 1;
    gen_build_move(b, b->number / 8 % 2 == 0 ? QX_I16 : QX_I8, shape,
                   "a dimension of 1, in each place");
}

// What converters put before a strided or a causal convolution, and before a wider residual.
static void networks(gen_builder *b)
{
    static const int32_t usual[][8] = {{0, 0, 1, 1, 1, 1, 0, 0},
                                       {0, 0, 0, 1, 0, 1, 0, 0},
                                       {0, 0, 1, 2, 1, 2, 0, 0},
                                       {0, 0, 0, 0, 4, 0, 0, 0},
                                       {0, 0, 0, 0, 0, 0, 0, 8}};
    qx_shape shape = gen_feature_map_turn(b);
    const int32_t *paddings = GEN_TURN_OF(b, usual);
    gen_input(b, gen_activations(b, gen_layer_type(b), shape));
    b->attrs.paddings.count = 8;
    for (size_t i = 0; i < 8; i++) {
        b->attrs.paddings.values[i] = paddings[i];
        shape.dims[i / 2] += (size_t)paddings[i];
    }
    gen_finish_move(b, shape, "the usual paddings of networks");
}

static const gen_family families[] = {
    {GEN_TFLM, "ones", ones, 16, 0},
    {GEN_TFLM, "networks", networks, 5 * GEN_FEATURE_MAPS, 0},
    {0},
};

static const char *negative_padding(gen_builder *b)
{
    b->attrs.paddings.values[1] += b->attrs.paddings.values[0] + 1;
    b->attrs.paddings.values[0] = -1;
    return "a padding is negative";
}

static const char *short_list(gen_builder *b)
{
    b->attrs.paddings.count -= 2;
    return "the attribute leaves out the last dimension";
}

const gen_operation gen_pad_operation = {
    .families = {families, gen_move_families},
    .rearrange = padded,
    .sound = gen_sound_move,
    .scales = GEN_UNREAD_SCALES,
    .faults = {negative_padding, short_list},
};
