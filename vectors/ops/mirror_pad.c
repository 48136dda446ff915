// Cases of mirror_pad.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    b->attrs.mode =
        b->number != 0 && gen_one_in(&b->random, 2) ? QX_MIRROR_SYMMETRIC : QX_MIRROR_REFLECT;
    gen_describe_padded(b, type, shape, b->attrs.mode == QX_MIRROR_REFLECT);
}

static const char *beyond_the_mirror(gen_builder *b)
{
    const size_t length = b->inputs->shape.dims[0];
    b->outputs->shape.dims[0] += length - (size_t)b->attrs.paddings.values[0];
    b->attrs.paddings.values[0] = (int32_t)length;
    return "a reflection is as long as its dimension";
}

const gen_operation gen_mirror_pad_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .faults = {beyond_the_mirror},
};
