// Cases of slice.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_input(b, gen_activations(b, type, shape));
    gen_add_indices(b, shape.rank);
    gen_add_indices(b, shape.rank);
    const uint32_t cut = gen_some_dims(b, shape.rank, 3);
    for (size_t d = 0; d < shape.rank; d++) {
        if ((cut & QX_BIT(d)) != 0 && shape.dims[d] > 1) {
            shape.dims[d] -= 1 + gen_below(&b->random, shape.dims[d] / 2);
        }
    }
    gen_add_like_input(b, shape, true);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    const bool sized = b->given != NULL && b->given->inputs[2].data != NULL;
    for (size_t d = 0; d < b->inputs->shape.rank; d++) {
        const size_t size = b->outputs->shape.dims[d];
        const size_t latest = b->inputs->shape.dims[d] - size;
        const bool to_end = sized ? gen_code(&b->inputs[2], d) == -1
                                  : b->given == NULL && gen_one_in(&b->random, 3);
        gen_put_index(b, 1, d, (int64_t)(to_end ? latest : gen_below(&b->random, latest + 1)));
        gen_put_index(b, 2, d, to_end ? -1 : (int64_t)size);
    }
}

const gen_operation gen_slice_operation = {
    .families = {gen_copy_families, gen_index_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
