// Cases of split_v.
#include "relatives/copies.h"

static void describe_pieces(gen_builder *b, qx_type type, qx_shape shape, size_t axis, size_t count)
{
    gen_set_axis(b, axis, shape.rank);
    gen_input(b, gen_activations(b, type, shape));
    gen_add_indices(b, count);
    for (size_t left = shape.dims[axis]; count != 0; count--, left -= shape.dims[axis]) {
        shape.dims[axis] =
            count == 1 || left == 0 ? left : 1 + gen_below(&b->random, left / count + 1);
        gen_add_like_input(b, shape, true);
    }
}

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t axis = gen_below(&b->random, shape.rank);
    const size_t count = shape.dims[axis] < 6 ? 2 : 2 + gen_below(&b->random, 3);
    describe_pieces(b, type, shape, axis, count);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    const size_t count = b->call.output_count;
    const size_t rest = gen_below(&b->random, 2 * count);
    for (size_t k = 0; k < count; k++) {
        gen_put_index(b, 1, k,
                      k == rest ? -1 : (int64_t)b->outputs[k].shape.dims[qx_axis_of(&b->call)]);
    }
}

static void pieces(gen_builder *b)
{
    static const size_t counts[] = {3, 1, 9, QX_MAX_OUTPUTS};
    const size_t count = GEN_TURN_OF(b, counts);
    const size_t axis = gen_turn(b, 3);
    qx_shape shape = gen_small_shape(b, 3, count < 10 ? 60 : 8);
    shape.dims[axis] *= count;
    describe_pieces(b, gen_layer_type(b), shape, axis, count);
    gen_finish_copy(b, "from one output to the most, along each axis");
}

static const gen_family families[] = {
    {GEN_TFLM, "pieces", pieces, 12, 1},
    {0},
};

const gen_operation gen_split_v_operation = {
    .families = {families, gen_copy_families, gen_index_families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
