// Cases of split.
#include "core/layers.h"
#include "generate/layer_families.h"

static void describe_pieces(gen_builder *b, qx_type type, qx_shape shape, size_t axis, size_t count)
{
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis - (gen_one_in(&b->random, 3) ? (int32_t)shape.rank : 0);
    gen_input(b, gen_activations(b, type, shape));
    shape.dims[axis] /= count;
    for (size_t i = 0; i < count; i++) {
        gen_add_like_input(b, shape, true);
    }
}

// The axis grows until the pieces are equal.
static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t axis = gen_below(&b->random, shape.rank);
    const size_t count = shape.dims[axis] < 4 ? 2 : 2 + gen_below(&b->random, 3);
    shape.dims[axis] = (shape.dims[axis] + count - 1) / count * count;
    describe_pieces(b, type, shape, axis, count);
}

static void pieces(gen_builder *b)
{
    static const size_t counts[] = {3, 1, 2, 7, 8, 33, QX_MAX_OUTPUTS};
    const size_t count = GEN_TURN_OF(b, counts);
    const size_t axis = gen_turn(b, 3);
    qx_shape shape = gen_small_shape(b, 3, count < 10 ? 60 : 8);
    shape.dims[axis] *= count;
    describe_pieces(b, gen_layer_type(b), shape, axis, count);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, "from one output to the most, along each axis");
}

static void describe_plain(gen_builder *b, qx_types types)
{
    const qx_type type = gen_type_turn(b, types);
    gen_describe(b, type, gen_small_shape(b, 1 + gen_turn(b, 4), 200));
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, "data that isn't quantized");
}

// Truth values have a family of their own, so that these cases keep their ids.
static void plain_types(gen_builder *b)
{
    describe_plain(b, QX_WIDE_TYPES | QX_ONLY(QX_F32));
}

static void truth_values(gen_builder *b)
{
    describe_plain(b, QX_ONLY(QX_BOOL));
}

static const gen_family families[] = {
    {GEN_TFLM, "plain-types", plain_types, 24, 0},
    {GEN_TFLM, "truth-values", truth_values, 4, 0},
    {GEN_TFLM, "pieces", pieces, 21, 1},
    {0},
};

static const char *remainder_left(gen_builder *b)
{
    b->inputs->shape.dims[qx_axis_of(&b->call)]++;
    return "the pieces leave a remainder";
}

static const char *longer_last_output(gen_builder *b)
{
    b->outputs[b->call.output_count - 1].shape.dims[0]++;
    return "the last output's first dimension is 1 too large";
}

static const char *bad_last_scale(gen_builder *b)
{
    gen_spoil_encoding(b, &b->outputs[b->call.output_count - 1], "last output", 0);
    return b->why;
}

const gen_operation gen_split_operation = {
    .families = {families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .faults = {remainder_left, longer_last_output, bad_last_scale},
};
