// Cases of transpose.
#include "generate/layer_families.h"

// Rank 4 goes through all 24 orders.
static qx_shape permuted(gen_builder *b, qx_shape shape)
{
    size_t order[QX_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t digits = shape.rank == 4 ? b->number + 9 : gen_below(&b->random, 40320);
    qx_shape result = shape;
    b->attrs.perm.count = shape.rank;
    for (size_t d = 0; d < shape.rank; d++) {
        const size_t chosen = d + digits % (shape.rank - d);
        digits /= shape.rank - d;
        b->attrs.perm.values[d] = (int32_t)order[chosen];
        result.dims[d] = shape.dims[order[chosen]];
        order[chosen] = order[d];
    }
    return result;
}

typedef struct move {
    qx_shape shape;
    int32_t perm[4];
} move;

static void build(gen_builder *b, qx_type type, move chosen, const char *aim)
{
    qx_shape output = chosen.shape;
    gen_input(b, gen_activations(b, type, chosen.shape));
    b->attrs.perm.count = output.rank;
    for (size_t d = 0; d < output.rank; d++) {
        b->attrs.perm.values[d] = chosen.perm[d];
        output.dims[d] = chosen.shape.dims[chosen.perm[d]];
    }
    gen_finish_move(b, output, aim);
}

static void corners(gen_builder *b)
{
    static const move moves[] = {{{4, {1, 4, 8, 16}}, {0, 3, 1, 2}},
                                 {{2, {3, 5}}, {0, 1}},
                                 {{4, {2, 3, 4, 5}}, {0, 1, 2, 3}}};
    build(b, QX_I8, GEN_TURN_OF(b, moves), "a corner in which a published kernel went wrong");
}

static void networks(gen_builder *b)
{
    static const move moves[] = {{{4, {1, 6, 7, 24}}, {0, 3, 1, 2}},
                                 {{4, {1, 20, 5, 18}}, {0, 2, 3, 1}},
                                 {{4, {1, 17, 4, 16}}, {0, 2, 1, 3}},
                                 {{4, {2, 3, 19, 20}}, {0, 1, 3, 2}},
                                 {{4, {18, 2, 3, 17}}, {3, 2, 1, 0}},
                                 {{3, {1, 49, 40}}, {0, 2, 1}},
                                 {{3, {18, 3, 32}}, {2, 1, 0}},
                                 {{3, {17, 4, 16}}, {1, 0, 2}},
                                 {{2, {33, 48}}, {1, 0}},
                                 {{4, {1, 3, 4, 17}}, {0, 1, 2, 3}},
                                 {{1, {19}}, {0}}};
    move chosen = GEN_TURN_OF(b, moves);
    const size_t round = gen_turn(b, 6);
    chosen.shape.dims[chosen.shape.rank - 1] += round;
    build(b, round == 5 ? QX_I16 : QX_I8, chosen,
          "changes of layout, with long steps between elements");
}

static void large_steps(gen_builder *b)
{
    static const move moves[] = {{{2, {8, 9400}}, {1, 0}}, {{2, {2, 65600}}, {1, 0}}};
    move chosen = GEN_TURN_OF(b, moves);
    chosen.shape.dims[chosen.shape.rank - 1] += gen_turn(b, 5);
    build(b, QX_I8, chosen, "a vector's elements span more than 16 bits of offset");
}

static const gen_family families[] = {
    {GEN_TFLM, "corners", corners, 3, 0},
    {GEN_TFLM, "networks", networks, 66, 0},
    {GEN_TFLM, "large-steps", large_steps, 10, 0},
    {0},
};

static const char *short_list(gen_builder *b)
{
    b->attrs.perm.count--;
    return "the attribute leaves out the last dimension";
}

static const char *repeated_dimension(gen_builder *b)
{
    b->attrs.perm.values[0] = b->attrs.perm.values[1];
    b->outputs->shape.dims[0] = b->outputs->shape.dims[1];
    return "perm names a dimension twice";
}

const gen_operation gen_transpose_operation = {
    .families = {gen_move_families, families},
    .rearrange = permuted,
    .sound = gen_sound_move,
    .scales = GEN_UNREAD_SCALES,
    .faults = {short_list, repeated_dimension},
};
