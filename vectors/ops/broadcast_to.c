// Cases of broadcast_to.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    // The longest dimension nearly always stays, so that the input has many different codes.
    size_t longest = 0;
    for (size_t d = 0; d < shape.rank; d++) {
        longest = shape.dims[d] > shape.dims[longest] ? d : longest;
    }
    const uint32_t kept = gen_one_in(&b->random, 8) ? 0 : QX_BIT(longest);
    const uint32_t repeated = gen_some_dims(b, shape.rank, shape.rank / 2 + 1) & ~kept;
    qx_shape input = {0};
    for (size_t d = longest != 0 && gen_one_in(&b->random, 3); d < shape.rank; d++) {
        input.dims[input.rank++] = (repeated & QX_BIT(d)) != 0 ? 1 : shape.dims[d];
    }
    gen_input(b, gen_activations(b, type, input));
    gen_add_indices(b, shape.rank);
    gen_add_like_input(b, shape, true);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    for (size_t d = 0; d < b->outputs->shape.rank; d++) {
        gen_put_index(b, 1, d, (int64_t)b->outputs->shape.dims[d]);
    }
}

const gen_operation gen_broadcast_to_operation = {
    .families = {gen_copy_families, gen_index_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
