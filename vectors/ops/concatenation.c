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

static const gen_family families[] = {
    {GEN_TFLM, "combinations", gen_move_combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "images", gen_move_images, 20, 1},
    {GEN_TFLM, "ranks", gen_move_ranks, 18, 0},
    {GEN_TFLM, "tails", gen_move_tails, 10, 0},
    {GEN_TFLM, "networks", networks, 2 * GEN_FEATURE_MAPS, 0},
    {GEN_TFLM, "unequal-scales", unequal_scales, 4, 0},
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
