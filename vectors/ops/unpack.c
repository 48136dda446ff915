// Cases of unpack.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t axis = gen_below(&b->random, shape.rank);
    qx_shape piece = {0};
    for (size_t d = 0; d < shape.rank; d++) {
        if (d != axis) {
            piece.dims[piece.rank++] = shape.dims[d];
        }
    }
    const size_t count =
        (size_t)gen_limited((int64_t)shape.dims[axis], 1, b->number == 0 ? QX_MAX_OUTPUTS : 12);
    shape.dims[axis] = count;
    gen_set_axis(b, axis, shape.rank);
    gen_input(b, gen_activations(b, type, shape));
    for (size_t i = 0; i < count; i++) {
        gen_add_like_input(b, piece, true);
    }
}

const gen_operation gen_unpack_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
};
