// Cases of shape.
#include "relatives/copies.h"

static void ranks(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, qx_input_operand(b->call.op, 0)->types);
    qx_shape shape = gen_small_shape(b, 1 + (gen_turn(b, QX_MAX_RANK) + 3) % QX_MAX_RANK, 300);
    if (b->number % 10 == 9) {
        shape.dims[gen_below(&b->random, shape.rank)] = 0;
    }
    gen_input(b, gen_activations(b, type, shape));
    gen_output(b, gen_list(b->number % 4 == 3 ? QX_I64 : QX_I32, shape.rank));
    gen_explain(b, "every type and rank, and a dimension of 0");
}

static void scalar(gen_builder *b)
{
    gen_input(b, gen_plain(QX_I8, (qx_shape){0}));
    gen_output(b, gen_list(QX_I32, 0));
    gen_explain(b, "a scalar has no dimensions");
}

static void refusals(gen_builder *b)
{
    static const char *const faults[] = {"the output has an element too many", "the output is i16",
                                         "a dimension is beyond i32"};
    const size_t fault = gen_turn(b, QX_COUNT_OF(faults));
    gen_input(b, gen_plain(QX_I8, (qx_shape){2, {1, fault == 2 ? (size_t)INT32_MAX + 1 : 5}}));
    gen_output(b, gen_list(fault == 1 ? QX_I16 : QX_I32, fault == 0 ? 3 : 2));
    b->why = faults[fault];
}

static const gen_family families[] = {
    {GEN_TFLM, "ranks", ranks, 56, 1},
    {GEN_TFLM, "empty", scalar, 1, 0},
    {GEN_TFLM, "refusals", refusals, 3, 0},
    {0},
};

const gen_operation gen_shape_operation = {.families = {families}, .scales = GEN_UNREAD_SCALES};
