// Cases of gather.
#include "core/layers.h"
#include "generate/layer_families.h"

typedef struct gathering {
    size_t axis;
    size_t batch_dims;
    qx_shape own; // the indices' dimensions after those
    qx_type index_type;
} gathering;

static void append(qx_shape *shape, const qx_shape *from, size_t begin, size_t end)
{
    for (size_t d = begin; d < end; d++) {
        shape->dims[shape->rank++] = from->dims[d];
    }
}

static void describe_gathering(gen_builder *b, qx_type type, qx_shape shape, gathering how)
{
    qx_shape indices = {0};
    append(&indices, &shape, 0, how.batch_dims);
    append(&indices, &how.own, 0, how.own.rank);
    qx_shape output = {0};
    append(&output, &shape, 0, how.axis);
    append(&output, &how.own, 0, how.own.rank);
    append(&output, &shape, how.axis + 1, shape.rank);

    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)how.axis - (gen_one_in(&b->random, 3) ? (int32_t)shape.rank : 0);
    b->attrs.batch_dims = how.own.rank != 0 && gen_one_in(&b->random, 3) ? -(int32_t)how.own.rank
                                                                         : (int32_t)how.batch_dims;
    gen_input(b, gen_activations(b, type, shape));
    gen_input(b, gen_plain(how.index_type, indices));
    gen_add_like_input(b, output, true);
}

// The output is about as large as the input.
static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t axis = gen_below(&b->random, shape.rank);
    const size_t batch_dims = gen_below(&b->random, axis + 1);
    const size_t length = shape.dims[axis];
    const qx_shape own = {1, {length < 3 ? 2 * length : length - 1}};
    describe_gathering(b, type, shape, (gathering){axis, batch_dims, own, QX_I32});
}

// A model's constant indices stay. Of the others, some are at the ends of the axis.
static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    const size_t length = b->inputs->shape.dims[qx_axis_of(&b->call)];
    if (length == 0 || (b->given != NULL && b->given->inputs[1].data != NULL)) {
        return;
    }
    for (size_t i = qx_elements_of(&b->inputs[1]); i-- > 0;) {
        const size_t index = gen_one_in(&b->random, style == GEN_EXTREMES ? 2 : 8)
                                 ? gen_below(&b->random, 2) * (length - 1)
                                 : gen_below(&b->random, length);
        gen_put(&b->inputs[1], i, (int64_t)index);
    }
}

static void layouts(gen_builder *b)
{
    static const size_t places[][2] = {{1, 1}, {0, 0}, {2, 1}, {1, 0}, {2, 2}, {2, 0}};
    const size_t *place = GEN_TURN_OF(b, places);
    const qx_shape own = gen_small_shape(b, (gen_turn(b, 4) + 1) % 4, 8);
    const qx_type index_type = gen_turn(b, 2) == 0 ? QX_I32 : QX_I64;
    describe_gathering(b, QX_I8, (qx_shape){3, {3, 4, 5}},
                       (gathering){place[0], place[1], own, index_type});
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, "every axis and batch_dims, with indices of each rank and type");
}

static void far_indices(gen_builder *b)
{
    static const size_t lengths[] = {300, 33000, 66000};
    const size_t length = GEN_TURN_OF(b, lengths);
    describe_gathering(b, QX_I8, (qx_shape){1, {length}}, (gathering){0, 0, {1, {40}}, QX_I32});
    gen_fill_layer(b, GEN_EXTREMES);
    gen_explain(b, "indices beyond 8, 15 and 16 bits");
}

// It comes last, so that a port which checks as it copies has written by then.
static void bad_index(gen_builder *b)
{
    static const int64_t indices[] = {5, -1, INT32_MIN, INT32_MAX, INT64_C(1) << 32, INT64_MIN};
    const int64_t index = GEN_TURN_OF(b, indices);
    const qx_type type = index == (int32_t)index ? QX_I32 : QX_I64;
    describe_gathering(b, QX_I8, (qx_shape){3, {2, 5, 3}},
                       (gathering){1, gen_turn(b, 2), {1, {4}}, type});
    gen_fill_layer(b, GEN_SPREAD);
    gen_put(&b->inputs[1], qx_elements_of(&b->inputs[1]) - 1, index);
    b->why = "the last index is outside the axis";
}

static const gen_family families[] = {
    {GEN_TFLM, "layouts", layouts, 48, 1},
    {GEN_TFLM, "far-indices", far_indices, 3, 0},
    {GEN_TFLM, "index-refusals", bad_index, 12, 0},
    {0},
};

static const char *batch_beyond_axis(gen_builder *b)
{
    b->attrs.batch_dims = (int32_t)qx_axis_of(&b->call) + 1;
    return "batch_dims is 1 more than the axis";
}

static const char *batch_before_start(gen_builder *b)
{
    b->attrs.batch_dims = -1 - (int32_t)b->inputs[1].shape.rank;
    return "batch_dims counts back past the indices' first dimension";
}

static const char *float_indices(gen_builder *b)
{
    b->inputs[1].type = QX_F32;
    return "the indices are f32";
}

const gen_operation gen_gather_operation = {
    .families = {families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .faults = {batch_beyond_axis, batch_before_start, float_indices},
    .fill = fill,
};
