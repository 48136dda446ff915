// Cases of cast.
#include <math.h>

#include "generate/layer_families.h"

static qx_type next_type(gen_builder *b)
{
    return gen_type_turn(b, qx_input_operand(b->call.op, 0)->types);
}

static void describe(gen_builder *b, qx_type from, qx_type to, qx_shape shape)
{
    gen_input(b, gen_plain(from, shape));
    gen_output(b, gen_plain(to, shape));
}

// A float that the type holds once it is truncated, often with a fraction of a half or more.
static double fitting_float(gen_builder *b, qx_type to)
{
    const qx_type type = to == QX_F32 || to == QX_BOOL ? QX_I8 : to;
    const int64_t whole = gen_any_size(&b->random, qx_type_min(type), qx_type_max(type));
    const double fraction = gen_int(&b->random, 0, 3) / 4.0;
    const float value = (float)((double)whole + (whole < 0 ? -fraction : fraction));
    return value < (double)qx_type_max(type) + 1 ? value : nextafterf(value, 0);
}

// Where an f32 must round, the bits that leave are often a tie, or one from it.
static int64_t any_integer(gen_builder *b, qx_type type, gen_style style)
{
    const int64_t min = qx_type_min(type);
    const int64_t max = qx_type_max(type);
    if (type == QX_BOOL || gen_one_in(&b->random, style >= GEN_EXTREMES ? 2 : 8)) {
        return gen_one_in(&b->random, 2) ? min : max;
    }
    if (qx_type_in(type, QX_WIDE_TYPES) && gen_one_in(&b->random, 3)) {
        const int64_t tie = gen_between(&b->random, 1 << 24, (1 << 25) - 1) | 1;
        const int places = gen_int(&b->random, 0, (int)qx_type_bits(type) - 26);
        const int64_t near = (tie << places) + gen_int(&b->random, -1, 1) * (int64_t)(places != 0);
        return gen_sign(&b->random) * near;
    }
    return gen_any_size(&b->random, min, max);
}

static void fill(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    for (size_t i = qx_elements_of(input); i-- > 0;) {
        if (input->type == QX_F32) {
            gen_put_f32(input, i, fitting_float(b, b->outputs->type));
        } else {
            qx_store_element(input->type, input->data, i, any_integer(b, input->type, style));
        }
    }
}

static void sound(gen_builder *b)
{
    const qx_shape shape = {2, {3, 7}};
    gen_input(b, gen_activations(b, QX_I8, shape));
    gen_output(b, gen_plain(QX_I32, shape));
    fill(b, GEN_SPREAD);
}

static void types(gen_builder *b)
{
    const qx_type from = next_type(b);
    const qx_type to = next_type(b);
    describe(b, from, to, gen_row(20 + gen_below(&b->random, 20)).shape);
    fill(b, GEN_SPREAD);
    gen_explain(b, "every pair of types");
}

static void ranks(gen_builder *b)
{
    qx_shape shape = gen_small_shape(b, (b->number + 2) % (QX_MAX_RANK + 1), 100);
    shape.dims[0] = b->number % 10 == 9 ? 0 : shape.dims[0];
    describe(b, QX_I32, b->number % 2 == 0 ? QX_F32 : QX_I8, shape);
    fill(b, GEN_SPREAD);
    gen_explain(b, "every rank, and no elements");
}

static void scales(gen_builder *b)
{
    const qx_shape shape = gen_row(gen_tile_size(b->number + 4)).shape;
    gen_input(b, gen_activations(b, gen_type_turn(b, QX_ACTIVATION_TYPES), shape));
    gen_output(b, gen_activations(b, b->number % 2 == 0 ? QX_F32 : QX_I8, shape));
    fill(b, GEN_SPREAD);
    gen_explain(b, "scales and zero points, which play no part");
}

static void extensions(gen_builder *b)
{
    static const float values[] = {
        NAN,    INFINITY, -INFINITY,       128,     -129,     256,      -1,    32768,
        -32769, 0x1p31F,  -0x1.000002p31F, 0x1p63F, -0x1p63F, -0x1p64F, -0.0F, 0x1p-149F};
    const qx_type to = gen_type_turn(b, QX_ACTIVATION_TYPES | QX_WIDE_TYPES);
    describe(b, QX_F32, to, gen_row(QX_COUNT_OF(values)).shape);
    memcpy(b->inputs->data, values, sizeof values);
    gen_explain(b, "floats beyond the type");
}

// In place of the shared family, to which an output of another type is a fault.
static void refusals(gen_builder *b)
{
    const bool of_type = gen_turn(b, 2) == 1;
    gen_input(b, gen_list(QX_I32, 6));
    gen_output(b, of_type ? gen_list(QX_F16, 6) : gen_plain(QX_F32, (qx_shape){2, {2, 3}}));
    b->why = of_type ? "the output is f16" : "the output has the input's size, but not its shape";
}

static const gen_family families[] = {
    {GEN_TFLM, "types", types, 49, 2},
    {GEN_TFLM, "ranks", ranks, 10, 0},
    {GEN_TFLM, "scales", scales, 6, 0},
    {GEN_TFLM, "extensions", extensions, 5, 0},
    {QX_BIT(QX_PROFILE_TFLM), "refusals", refusals, 2, 0},
    {0},
};

const gen_operation gen_cast_operation = {
    .families = {families},
    .sound = sound,
    .fill = fill,
    .scales = GEN_UNREAD_SCALES,
};
