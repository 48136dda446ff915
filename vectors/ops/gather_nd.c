// Cases of gather_nd.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t depth = 1 + gen_below(&b->random, shape.rank);
    size_t slices = 1;
    for (size_t d = 0; d < depth; d++) {
        slices *= shape.dims[d];
    }
    // The indices have up to 2 dimensions in front of their last.
    const size_t own = b->number == 0 || slices == 0
                           ? 1
                           : gen_below(&b->random, depth > 1 || shape.rank < QX_MAX_RANK ? 3 : 2);
    qx_shape output = {own, {slices > 40 ? 40 : slices, 2}};
    const qx_shape indices = gen_with_dimension(output, own, depth);
    for (size_t d = depth; d < shape.rank; d++) {
        output.dims[output.rank++] = shape.dims[d];
    }
    gen_input(b, gen_activations(b, type, shape));
    gen_input(b, gen_plain(b->number % 5 == 3 ? QX_I64 : QX_I32, indices));
    gen_add_like_input(b, output, true);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    const qx_shape *indices = &b->inputs[1].shape;
    for (size_t i = qx_elements_of(&b->inputs[1]); i-- > 0;) {
        const size_t length = b->inputs->shape.dims[i % indices->dims[indices->rank - 1]];
        const bool at_end = gen_one_in(&b->random, style == GEN_EXTREMES ? 2 : 8);
        gen_put_index(b, 1, i,
                      at_end || length == 0 ? (int64_t)length - 1
                                            : (int64_t)gen_below(&b->random, length));
    }
}

const gen_operation gen_gather_nd_operation = {
    .families = {gen_copy_families, gen_index_families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
