// Cases of reverse.
#include "relatives/copies.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const uint32_t reversed = gen_some_dims(b, shape.rank, 1 + b->number % 3);
    for (size_t d = shape.rank; d-- > 0;) {
        if ((reversed & QX_BIT(d)) != 0) {
            b->attrs.axes.values[b->attrs.axes.count++] =
                (int32_t)d - (gen_one_in(&b->random, 3) ? (int32_t)shape.rank : 0);
        }
    }
    gen_describe_elementwise(b, type, shape);
}

static const char *repeated_axis(gen_builder *b)
{
    b->attrs.axes = (qx_list){2, {2, -1}};
    return "the last axis is named twice";
}

const gen_operation gen_reverse_operation = {
    .families = {gen_copy_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .faults = {repeated_axis},
};
