// Cases of expand_dims.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t axis = gen_below(&b->random, shape.rank + 1);
    gen_set_axis(b, axis, shape.rank + 1);
    gen_input(b, gen_activations(b, type, shape));
    gen_add_like_input(b, gen_with_dimension(shape, axis, 1), true);
}

const gen_operation gen_expand_dims_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .most_rank = QX_MAX_RANK - 1,
    .scales = GEN_UNREAD_SCALES,
};
