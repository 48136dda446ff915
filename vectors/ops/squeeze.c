// Cases of squeeze.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    if (shape.rank < QX_MAX_RANK - 1 && gen_one_in(&b->random, 3)) {
        shape = gen_with_dimension(shape, gen_below(&b->random, shape.rank + 1), 1);
    }
    const size_t axis = gen_below(&b->random, shape.rank + 1);
    gen_input(b, gen_activations(b, type, gen_with_dimension(shape, axis, 1)));
    // Every other case loses every dimension of 1, and the others only one.
    qx_shape output = {0};
    for (size_t d = 0; d < shape.rank; d++) {
        if (shape.dims[d] != 1 || b->number % 2 == 0) {
            output.dims[output.rank++] = shape.dims[d];
        }
    }
    gen_add_like_input(b, output, true);
}

const gen_operation gen_squeeze_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .most_rank = QX_MAX_RANK - 1,
    .scales = GEN_UNREAD_SCALES,
};
