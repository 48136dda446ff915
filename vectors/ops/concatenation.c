// Cases of concatenation.
#include "generate/layer_families.h"

static qx_shape joined(gen_builder *b, qx_shape shape)
{
    static const size_t counts[] = {3, 2, 2, 1, 4, 2, 11};
    const size_t axis = (b->number + 2) % shape.rank;
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis - (gen_one_in(&b->random, 3) ? (int32_t)shape.rank : 0);
    for (size_t i = 1; i < counts[b->number % QX_COUNT_OF(counts)]; i++) {
        qx_shape next = shape;
        next.dims[axis] = b->number < 2 ? i : gen_below(&b->random, 5);
        gen_add_like_input(b, next, false);
        shape.dims[axis] += next.dims[axis];
    }
    return shape;
}

static void networks(gen_builder *b)
{
    qx_shape shape = gen_feature_map_turn(b);
    const size_t axis = gen_turn(b, 2) == 0 ? 3 : 1;
    const size_t count = 2 + gen_below(&b->random, 3);
    gen_input(b, gen_activations(b, gen_layer_type(b), shape));
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis;
    for (size_t i = 1; i < count; i++) {
        qx_shape next = shape;
        next.dims[axis] = axis == 3 ? 8 * i : i;
        gen_add_like_input(b, next, false);
        shape.dims[axis] += next.dims[axis];
    }
    gen_finish_move(b, shape, "branches joined by channels, and histories joined in time");
}

static void unequal_scales(gen_builder *b)
{
    const qx_shape shape = gen_small_shape(b, 3, 40);
    gen_build_move(b, QX_I16, shape, "i16 codes are copied, whatever their scales");
    qx_tensor *odd = gen_turn(b, 2) == 0 ? b->outputs : &b->inputs[b->call.input_count - 1];
    gen_unshare_quantization(b, odd);
    *gen_scales(odd) *= 1.5F;
}

// Every code of an input with an encoding of its own, beside one that has the output's.
static void u8_scales(gen_builder *b)
{
    const size_t kind = gen_turn(b, 4);
    const size_t axis = gen_turn(b, 2);
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis;
    const qx_tensor *same = gen_input(
        b, gen_activations(b, QX_U8, (qx_shape){2, {axis == 0 ? 1 : 8, axis == 0 ? 32 : 3}}));
    const qx_tensor *other = gen_input(b, gen_activations(b, QX_U8, (qx_shape){2, {8, 32}}));
    // Another zero point alone, ties, ties that f32 decides, or any ratio.
    const float ratios[] = {1, 0.5F, (float)gen_int(&b->random, 1, 13) / 6};
    if (kind < QX_COUNT_OF(ratios)) {
        *gen_scales(other) = *gen_scales(same) * ratios[kind];
    }
    gen_finish_move(b, (qx_shape){2, {axis == 0 ? 9 : 8, axis == 0 ? 32 : 35}},
                    "u8 codes are rescaled in f32");
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        gen_put(other, i, (int64_t)i);
    }
}

static const gen_family families[] = {
    {GEN_TFLM, "combinations", gen_move_combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "images", gen_move_images, 20, 1},
    {GEN_TFLM, "ranks", gen_move_ranks, 18, 0},
    {GEN_TFLM, "tails", gen_move_tails, 10, 0},
    {GEN_TFLM, "networks", networks, 2 * GEN_FEATURE_MAPS, 0},
    {GEN_TFLM, "unequal-scales", unequal_scales, 4, 0},
    {GEN_TFLM, "other-types", gen_move_other_types, 20, 0},
    {GEN_TFLM, "u8-scales", u8_scales, 32, 0},
    {0},
};

static const char *uneven_inputs(gen_builder *b)
{
    b->inputs[b->call.input_count - 1].shape.dims[0]++;
    return "the inputs differ in a dimension other than the axis";
}

const gen_operation gen_concatenation_operation = {
    .families = {families},
    .rearrange = joined,
    .sound = gen_sound_move,
    .scales = GEN_SAME_SCALES,
    .faults = {uneven_inputs},
};
