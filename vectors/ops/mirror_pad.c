// Cases of mirror_pad.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    b->attrs.mode =
        b->number != 0 && gen_one_in(&b->random, 2) ? QX_MODE_SYMMETRIC : QX_MODE_REFLECT;
    const qx_list paddings = gen_describe_padded(b, type, shape, b->attrs.mode == QX_MODE_REFLECT);
    gen_input(b, gen_plain(b->number % 5 == 3 ? QX_I64 : QX_I32, (qx_shape){2, {shape.rank, 2}}));
    for (size_t i = 0; i < paddings.count; i++) {
        gen_put(&b->inputs[1], i, paddings.values[i]);
    }
}

// Paddings that a model computes are halved.
static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    for (size_t i = 0; b->given != NULL && i < 2 * b->inputs->shape.rank; i++) {
        const size_t both = b->outputs->shape.dims[i / 2] - b->inputs->shape.dims[i / 2];
        gen_put_index(b, 1, i, (int64_t)((both + i % 2) / 2));
    }
}

static const char *beyond_the_mirror(gen_builder *b)
{
    const size_t length = b->inputs->shape.dims[0];
    b->outputs->shape.dims[0] += length - (size_t)gen_code(&b->inputs[1], 0);
    gen_put(&b->inputs[1], 0, (int64_t)length);
    return "a reflection is as long as its dimension";
}

const gen_operation gen_mirror_pad_operation = {
    .families = {gen_copy_families, gen_index_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .faults = {beyond_the_mirror},
    .fill = fill,
};
