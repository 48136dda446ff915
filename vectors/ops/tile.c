// Cases of tile.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    // The output is about as large as the shape.
    const uint32_t repeated = gen_some_dims(b, shape.rank, 3);
    qx_shape output = shape;
    for (size_t d = 0; d < shape.rank; d++) {
        const size_t multiple = (repeated & QX_BIT(d)) != 0 ? 2 + gen_below(&b->random, 2) : 1;
        shape.dims[d] =
            shape.dims[d] > 3 ? (shape.dims[d] + multiple - 1) / multiple : shape.dims[d];
        output.dims[d] = shape.dims[d] * multiple;
    }
    gen_input(b, gen_activations(b, type, shape));
    gen_add_indices(b, shape.rank);
    gen_add_like_input(b, output, true);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    for (size_t d = 0; d < b->inputs->shape.rank; d++) {
        const size_t length = b->inputs->shape.dims[d];
        gen_put_index(b, 1, d, length != 0 ? (int64_t)(b->outputs->shape.dims[d] / length) : 1);
    }
}

static void pixels(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, QX_BYTE_TYPES);
    const size_t channels = gen_turn(b, 2) == 0 ? 16 : 1;
    gen_input(b, gen_activations(b, type, (qx_shape){4, {1, 1, 1, channels}}));
    gen_add_indices(b, 4);
    gen_add_like_input(b, (qx_shape){4, {1, 5, 9, channels}}, true);
    gen_finish_copy(b, "a pooled pixel, spread over an image again");
}

static const gen_family families[] = {
    {GEN_TFLM, "pixels", pixels, 4, 0},
    {0},
};

const gen_operation gen_tile_operation = {
    .families = {families, gen_copy_families, gen_index_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
