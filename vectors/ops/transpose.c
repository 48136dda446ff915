// Cases of transpose.
#include "generate/layer_families.h"

// Rank 4 goes through all 24 orders.
static qx_shape permuted(gen_builder *b, qx_shape shape)
{
    size_t order[QX_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t digits = shape.rank == 4 ? b->number + 9 : gen_below(&b->random, 40320);
    qx_shape result = shape;
    b->attrs.perm.count = shape.rank;
    for (size_t d = 0; d < shape.rank; d++) {
        const size_t chosen = d + digits % (shape.rank - d);
        digits /= shape.rank - d;
        b->attrs.perm.values[d] = (int32_t)order[chosen];
        result.dims[d] = shape.dims[order[chosen]];
        order[chosen] = order[d];
    }
    return result;
}

static const char *short_list(gen_builder *b)
{
    b->attrs.perm.count--;
    return "the attribute leaves out the last dimension";
}

static const char *repeated_dimension(gen_builder *b)
{
    b->attrs.perm.values[0] = b->attrs.perm.values[1];
    b->outputs->shape.dims[0] = b->outputs->shape.dims[1];
    return "perm names a dimension twice";
}

const gen_operation gen_transpose_operation = {
    .families = {gen_move_families},
    .rearrange = permuted,
    .sound = gen_sound_move,
    .scales = GEN_UNREAD_SCALES,
    .faults = {short_list, repeated_dimension},
};
