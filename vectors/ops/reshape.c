// Cases of reshape.
#include "generate/layer_families.h"

static qx_shape reshaped(gen_builder *b, qx_shape shape)
{
    gen_shuffle(&b->random, shape.dims, shape.rank);
    if (shape.rank < 2) {
        shape.dims[shape.rank++] = 1;
    } else {
        shape.rank--;
        shape.dims[0] *= shape.dims[shape.rank];
    }
    return shape;
}

static const gen_family families[] = {
    {GEN_TFLM, "ranks", gen_move_ranks, 10, 1},
    {GEN_TFLM, "other-types", gen_move_other_types, 20, 0},
    {0},
};

const gen_operation gen_reshape_operation = {
    .families = {families},
    .rearrange = reshaped,
    .sound = gen_sound_move,
    .scales = GEN_UNREAD_SCALES,
};
