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

static void no_axes(gen_builder *b)
{
    gen_describe_elementwise(b, QX_I8, gen_small_shape(b, 2 * gen_turn(b, 2), 40));
    gen_finish_copy(b, "no axes, and so a copy");
}

static const gen_family families[] = {
    {GEN_TFLM, "extensions", no_axes, 2, 0},
    {0},
};

static const char *repeated_axis(gen_builder *b)
{
    b->attrs.axes = (qx_list){2, {2, -1}};
    return "the last axis is named twice";
}

const gen_operation gen_reverse_operation = {
    .families = {families, gen_copy_families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .faults = {repeated_axis},
};
