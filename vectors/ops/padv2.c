// Cases of padv2.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    b->attrs.paddings = gen_describe_padded(b, type, shape, 0);
    gen_add_like_input(b, (qx_shape){b->number % 2, {1}}, false);
}

static const char *two_values(gen_builder *b)
{
    b->inputs[1].shape = (qx_shape){1, {2}};
    return "the value has two elements";
}

const gen_operation gen_padv2_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .faults = {two_values},
};
