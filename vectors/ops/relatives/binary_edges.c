// Families of div, floor_div, minimum, maximum, prelu and squared_difference.
#include <math.h>

#include "binary.h"

// Operands from all over their types then spread the results over the output's.
static void suit_scales(gen_builder *b)
{
    const double half = qx_type_bits(b->outputs->type) == 8 ? 128 : 32768;
    const double first = gen_scale(&b->inputs[0], 0);
    const double output = gen_scale(b->outputs, 0);
    const double factor = gen_f32(&b->random, -1, 0);
    if (b->call.op == QX_OP_DIV) {
        *gen_scales(&b->inputs[1]) = (float)(first / output * factor * 7 / half);
    } else if (b->call.op == QX_OP_PRELU) {
        *gen_scales(&b->inputs[1]) = (float)(factor / 128);
        *gen_scales(b->outputs) = (float)first * gen_f32(&b->random, -1, 0);
    } else {
        const double larger = fmax(first, gen_scale(&b->inputs[1], 0));
        *gen_scales(b->outputs) = (float)(larger * larger * half * factor);
        if (b->outputs->type == QX_I8 && gen_one_in(&b->random, 2)) {
            *gen_zero_points(b->outputs) = INT8_MIN; // as a range from 0 up has it
        }
    }
}

void gen_describe_pair(gen_builder *b, qx_type type, qx_shape first, qx_shape second)
{
    const qx_op op = b->call.op;
    qx_shape joined = {0};
    (void)qx_broadcast_shape(&first, &second, &joined);
    if (qx_op_has_attr(op, QX_ATTR_ACTIVATION) && b->number % 3 == 2) {
        b->attrs.activation = gen_draw_activation(b);
    }
    const bool narrow = op == QX_OP_PRELU && type == QX_I16;
    const qx_tensor *input = gen_input(b, gen_activations(b, type, first));
    if (b->operation->scales == GEN_UNREAD_SCALES) {
        gen_add_like_input(b, second, false);
        gen_add_like_input(b, joined, true);
        return;
    }
    gen_input(b, gen_activations(b, narrow ? QX_I8 : type, second));
    gen_output(b, gen_activations(b, type, joined));
    if (input->quantization.count != 0) {
        suit_scales(b);
    }
}

void gen_pair_shapes(gen_builder *b, qx_shape shapes[2])
{
    const size_t kind = gen_turn(b, 4);
    const size_t rank = 1 + gen_below(&b->random, 4);
    const qx_shape whole = gen_small_shape(b, rank, 150);
    gen_split_shape(whole, kind == 3 ? gen_below(&b->random, 81) : 0, shapes);
    if (kind == 1 || kind == 2) {
        shapes[gen_one_in(&b->random, 4) ? 0 : 1] = (qx_shape){kind - 1, {whole.dims[rank - 1]}};
    }
}

static qx_type next_type(gen_builder *b)
{
    return gen_type_turn(b, gen_types_of(b->call.op));
}

static void finish(gen_builder *b, gen_style style, const char *aim)
{
    gen_fill_layer(b, style);
    gen_explain(b, aim);
}

static void describe_rows(gen_builder *b, qx_type type)
{
    gen_describe_pair(b, type, (qx_shape){1, {67}}, (qx_shape){1, {67}});
}

void gen_sound_pair(gen_builder *b)
{
    gen_describe_pair(b, QX_I8, (qx_shape){2, {9, 5}}, (qx_shape){1, {5}});
    gen_fill_layer(b, GEN_SPREAD);
}

static void patterns(gen_builder *b)
{
    const qx_type type = next_type(b);
    qx_shape shapes[2];
    gen_pair_shapes(b, shapes);
    gen_describe_pair(b, type, shapes[0], shapes[1]);
    finish(b, GEN_SPREAD, "broadcasting");
}

static void ranks(gen_builder *b)
{
    static const size_t choices[] = {5, 0, 6};
    const size_t rank = GEN_TURN_OF(b, choices);
    const qx_shape whole = gen_small_shape(b, rank, 200);
    qx_shape shapes[2];
    gen_split_shape(whole, gen_below(&b->random, 729), shapes);
    gen_describe_pair(b, next_type(b), whole, shapes[1]);
    finish(b, GEN_SPREAD, "the ranks that images lack");
}

static void empty(gen_builder *b)
{
    gen_describe_pair(b, next_type(b), (qx_shape){3, {2, 0, 3}}, (qx_shape){1, {3}});
    finish(b, GEN_SPREAD, "a dimension of 0");
}

// An operand for each channel, a constant, a second map, and an operand for each pixel.
static void networks(gen_builder *b)
{
    const qx_type type = next_type(b);
    const qx_shape map = gen_feature_map_turn(b);
    const qx_shape others[] = {
        {3, {1, 1, map.dims[3]}}, {1, {1}}, map, {4, {1, map.dims[1], map.dims[2], 1}}};
    gen_describe_pair(b, type, map, others[gen_below(&b->random, QX_COUNT_OF(others))]);
    finish(b, GEN_SPREAD, "the usual operands of networks");
}

static void extremes(gen_builder *b)
{
    describe_rows(b, next_type(b));
    gen_push_zero_point(b, &b->inputs[0]);
    gen_push_zero_point(b, &b->inputs[1]);
    finish(b, GEN_EXTREMES, "codes and zero points at the ends of their types");
}

static void ties(gen_builder *b)
{
    describe_rows(b, next_type(b));
    const qx_tensor *tensors[] = {&b->inputs[0], &b->inputs[1], b->outputs};
    for (size_t i = 0; i < QX_COUNT_OF(tensors); i++) {
        *gen_scales(tensors[i]) = ldexpf(1, ilogbf(*gen_scales(tensors[i])));
    }
    finish(b, GEN_TIES, "scales that are powers of two, and so exact ties");
}

static void rounding(gen_builder *b)
{
    describe_rows(b, next_type(b));
    finish(b, GEN_SPREAD, "a scale at which an output is about to change");
    gen_bisect_scale(b, gen_scales(b->inputs), 1 << 19, gen_one_in(&b->random, 2));
}

static void scales(gen_builder *b)
{
    static const int exponents[] = {-3, 2, -7, -12};
    describe_rows(b, next_type(b));
    b->attrs.activation = QX_ACTIVATION_NONE;
    *gen_scales(b->outputs) = ldexpf(*gen_scales(b->outputs), GEN_TURN_OF(b, exponents));
    finish(b, GEN_TIES, "an output scale that is too coarse or too fine");
}

static void other_scales(gen_builder *b)
{
    describe_rows(b, next_type(b));
    b->inputs[1].quantization = gen_activations(b, b->inputs->type, b->inputs->shape).quantization;
    b->outputs->quantization = gen_activations(b, b->inputs->type, b->inputs->shape).quantization;
    finish(b, GEN_SPREAD, "scales and zero points that differ, and aren't read");
}

const gen_family gen_unscaled_pair_families[] = {
    {QX_BIT(QX_PROFILE_TFLM), "other-scales", other_scales, 6, 0},
    {0},
};

const gen_family gen_pair_families[] = {
    {GEN_TFLM | GEN_F64, "patterns", patterns, 24, 3},
    {QX_BIT(QX_PROFILE_TFLM), "ranks", ranks, 6, 0},
    {QX_BIT(QX_PROFILE_TFLM), "empty", empty, 2, 0},
    {GEN_TFLM | GEN_F64, "networks", networks, 9, 0},
    {GEN_TFLM | GEN_F64, "extremes", extremes, 6, 3},
    {0},
};

const gen_family gen_rescaled_pair_families[] = {
    {GEN_TFLM | GEN_F64, "ties", ties, 9, 3},
    {GEN_TFLM | GEN_F64, "rounding", rounding, 18, 9},
    {GEN_TFLM | GEN_F64, "scales", scales, 12, 3},
    {GEN_TFLM, "clamping", gen_clamped_results, 2, 0},
    {GEN_TFLM, "saturation", gen_saturated_shift, 2, 0},
    {0},
};
