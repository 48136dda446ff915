// Cases of fill.
#include "relatives/copies.h"

static void ranks(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, qx_input_operand(b->call.op, 0)->types);
    qx_shape shape =
        gen_small_shape(b, (gen_turn(b, QX_MAX_RANK + 1) + 4) % (QX_MAX_RANK + 1), 300);
    if (b->number % 10 == 9 && shape.rank != 0) {
        shape.dims[gen_below(&b->random, shape.rank)] = 0;
    }
    gen_input(b, gen_activations(b, type, (qx_shape){0}));
    gen_finish_move(b, shape, "every type and rank, and no elements");
}

static void refusals(gen_builder *b)
{
    static const char *const faults[] = {"the value has no element",
                                         "the output has another type than the value",
                                         "the value has two elements"};
    const size_t fault = gen_turn(b, QX_COUNT_OF(faults));
    gen_input(b, gen_list(QX_I8, fault));
    gen_output(b, gen_list(fault == 1 ? QX_I16 : QX_I8, 4));
    b->why = faults[fault];
}

static const gen_family families[] = {
    {GEN_TFLM, "ranks", ranks, 63, 1},
    {GEN_TFLM, "refusals", refusals, 3, 0},
    {0},
};

const gen_operation gen_fill_operation = {.families = {families}, .scales = GEN_UNREAD_SCALES};
