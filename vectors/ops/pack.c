// Cases of pack.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    static const size_t counts[] = {3, 2, 1, 2, 5};
    size_t elements = 0;
    (void)qx_element_count(&shape, &elements);
    const size_t count = elements > 1000 ? 2 : counts[b->number % QX_COUNT_OF(counts)];
    const size_t axis = gen_below(&b->random, shape.rank + 1);
    gen_set_axis(b, axis, shape.rank + 1);
    gen_input(b, gen_activations(b, type, shape));
    for (size_t i = 1; i < count; i++) {
        gen_add_like_input(b, shape, false);
    }
    gen_add_like_input(b, gen_with_dimension(shape, axis, count), true);
}

const gen_operation gen_pack_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .most_rank = QX_MAX_RANK - 1,
    .scales = GEN_UNREAD_SCALES,
};
