// Families of add, sub and mul.
#include "binary.h"

#include <math.h>

#define PARTING_TRIES 400

// The output's scale lets operands from all over their type spread it.
static void describe(gen_builder *b, qx_type type, qx_shape first, qx_shape second)
{
    qx_shape joined = {0};
    (void)qx_broadcast_shape(&first, &second, &joined);
    b->attrs.activation = b->number < 2 ? QX_ACTIVATION_NONE : gen_draw_activation(b);
    gen_input(b, gen_activations(b, type, first));
    gen_input(b, gen_activations(b, type, second));
    const double output = gen_scale(gen_output(b, gen_activations(b, type, joined)), 0);
    const size_t smaller = gen_below(&b->random, 2);
    const double size = gen_f32(&b->random, -1, -1);
    *gen_scales(&b->inputs[1 - smaller]) = (float)(output * size);
    *gen_scales(&b->inputs[smaller]) =
        (float)(gen_f32(&b->random, -3, -1) *
                (b->call.op == QX_OP_MUL ? 4 / (double)qx_type_max(type) : output));
}

static void describe_rows(gen_builder *b, qx_type type, size_t length)
{
    describe(b, type, (qx_shape){1, {length}}, (qx_shape){1, {length}});
}

static void finish(gen_builder *b, gen_style style, const char *aim)
{
    gen_fill_layer(b, style);
    gen_explain(b, aim);
}

void gen_sound_binary(gen_builder *b)
{
    describe(b, QX_I8, (qx_shape){2, {3, 5}}, (qx_shape){1, {5}});
    gen_fill_layer(b, GEN_SPREAD);
}

static void round_scales_to_powers_of_two(gen_builder *b)
{
    const qx_tensor *tensors[] = {&b->inputs[0], &b->inputs[1], b->outputs};
    for (size_t i = 0; i < QX_COUNT_OF(tensors); i++) {
        *gen_scales(tensors[i]) = (float)ldexp(1, ilogbf(*gen_scales(tensors[i])));
    }
}

static void ties(gen_builder *b)
{
    describe_rows(b, gen_layer_type(b), 131);
    if (b->number % 2 == 0) {
        round_scales_to_powers_of_two(b);
    }
    finish(b, GEN_TIES, "results on and beside ties");
}

// The result in output steps, with the multipliers' quotients in f32 or in double.
static int32_t steps_of(const gen_builder *b, const int32_t distances[2], qx_profile profile,
                        bool in_f32)
{
    const ref_steps *steps = ref_steps_of(profile);
    const double scales[] = {gen_scale(&b->inputs[0], 0), gen_scale(&b->inputs[1], 0)};
    const double output = gen_scale(b->outputs, 0);
    if (b->call.op == QX_OP_MUL) {
        const double product = scales[0] * scales[1];
        const double real = in_f32 ? ref_fl32(ref_fl32(product) / output) : product / output;
        return steps->rescale(distances[0] * distances[1], steps->quantize_multiplier(real));
    }
    const int32_t unit = b->outputs->type == QX_I16 ? 1 << 15 : 1 << 20;
    const double common = 2 * fmax(scales[0], scales[1]);
    const double reals[] = {scales[0] / common, scales[1] / common, common / (unit * output)};
    ref_pair pairs[3];
    for (size_t i = 0; i < 3; i++) {
        pairs[i] = steps->quantize_multiplier(in_f32 ? ref_fl32(reals[i]) : reals[i]);
    }
    const int32_t first = steps->rescale(distances[0] * unit, pairs[0]);
    const int32_t second = steps->rescale(distances[1] * unit, pairs[1]);
    return steps->rescale(b->call.op == QX_OP_ADD ? first + second : first - second, pairs[2]);
}

// Moves the output's scale so that an element's real result is a tie, as nearly as an f32 allows.
// True if the rival, the other precision of quotients or the other profile, then parts there.
static bool tie_element(gen_builder *b, size_t element, double scale, bool other_precision)
{
    int32_t distances[2];
    double reals[2];
    for (size_t i = 0; i < 2; i++) {
        distances[i] =
            (int32_t)gen_code(&b->inputs[i], element) - qx_zero_point_of(&b->inputs[i], 0);
        reals[i] = distances[i] * gen_scale(&b->inputs[i], 0);
    }
    const qx_op op = b->call.op;
    const double real =
        op == QX_OP_MUL ? reals[0] * reals[1] : reals[0] + (op == QX_OP_ADD ? reals[1] : -reals[1]);
    const double tie = floor(real / scale) + gen_int(&b->random, -3, 3) + 0.5;
    const double code = tie + qx_zero_point_of(b->outputs, 0);
    if (fabs(tie) < 8 || fabs(code) > (double)qx_type_max(b->outputs->type) - 1) {
        return false;
    }
    *gen_scales(b->outputs) = (float)(real / tie);
    const qx_profile own = b->call.profile;
    const qx_profile other = own == QX_PROFILE_TFLM ? QX_PROFILE_TFLM_SINGLE : QX_PROFILE_TFLM;
    const bool in_f32 = op == QX_OP_SUB && qx_method_of(op, own)->f32_ratios;
    return steps_of(b, distances, own, in_f32) !=
           steps_of(b, distances, other_precision ? own : other, in_f32 != other_precision);
}

static void build_parting(gen_builder *b, qx_type type, bool other_precision, const char *aim)
{
    const size_t length = 83;
    describe_rows(b, type, length);
    b->attrs.activation = QX_ACTIVATION_NONE;
    finish(b, GEN_SPREAD, aim);
    const double scale = gen_scale(b->outputs, 0);
    size_t element = 0;
    for (size_t attempt = 0; attempt < PARTING_TRIES; attempt++) {
        element = attempt % length;
        if (tie_element(b, element, scale, other_precision)) {
            break;
        }
    }
    // Into a vector loop's body and its tail.
    for (size_t i = 1; i < length; i += 9) {
        gen_put(&b->inputs[0], i, gen_code(&b->inputs[0], element));
        gen_put(&b->inputs[1], i, gen_code(&b->inputs[1], element));
    }
}

void gen_binary_quotients(gen_builder *b)
{
    build_parting(b, gen_layer_type(b), true,
                  "a result that differs between multipliers from f32 and from double");
}

static void rounding(gen_builder *b)
{
    build_parting(b, gen_layer_type(b), false,
                  "a result that differs between single and double rounding");
}

static void tails(gen_builder *b)
{
    const size_t length = b->number < 40 ? (b->number + 39) % 40 : gen_tile_size(b->number + 10);
    describe_rows(b, b->number < 50 ? QX_I8 : QX_I16, length);
    finish(b, GEN_TIES, "every length of tail");
}

static void build_pattern(gen_builder *b, size_t rank, size_t pattern)
{
    qx_shape shapes[2];
    gen_split_shape(gen_small_shape(b, rank, rank < 3 ? 150 : 300), pattern, shapes);
    for (qx_shape *shape = shapes; shape < shapes + 2; shape++) {
        while (shape->rank > 0 && shape->dims[0] == 1 && gen_one_in(&b->random, 2)) {
            shape->rank--;
            memmove(shape->dims, shape->dims + 1, shape->rank * sizeof *shape->dims);
        }
    }
    describe(b, gen_layer_type(b), shapes[0], shapes[1]);
    finish(b, GEN_SPREAD, "broadcasting");
}

// The first is [a, 1, c, d] with [1, b, c, 1].
static void patterns(gen_builder *b)
{
    build_pattern(b, 4, (b->number + 65) % 81);
}

static void ranks(gen_builder *b)
{
    static const size_t choices[] = {5, 1, 2, 8, 3, 6, 0, 7, 2, 1};
    const size_t rank = GEN_TURN_OF(b, choices);
    build_pattern(b, rank, gen_below(&b->random, 6561));
}

static void combinations(gen_builder *b)
{
    const qx_shape whole = gen_long_shape(b);
    qx_shape shapes[2];
    gen_split_shape(whole, gen_one_in(&b->random, 4) ? 0 : gen_below(&b->random, 729), shapes);
    describe(b, QX_I8, shapes[0], shapes[1]);
    gen_end_zero_point(b, &b->inputs[0]);
    gen_end_zero_point(b, &b->inputs[1]);
    if (b->number % 4 == 3) {
        *gen_zero_points(b->outputs) = INT8_MIN;
    }
    finish(b, GEN_SPREAD, GEN_LONG_AIM);
}

static void scales(gen_builder *b)
{
    static const int exponents[] = {3, -8, 0, 6, -16, -26, 1};
    describe_rows(b, gen_layer_type(b), 70);
    const int exponent = GEN_TURN_OF(b, exponents);
    float *scale = gen_scales(&b->inputs[gen_turn(b, 2)]);
    const bool left_shift = b->call.op == QX_OP_MUL && exponent > 0;
    *scale = exponent == 0 ? *gen_scales(&b->inputs[*scale == *gen_scales(b->inputs)])
                           : ldexpf(*scale, exponent + (left_shift ? 4 : 0));
    finish(b, GEN_SPREAD, "scales that are equal or far apart");
}

static void extremes(gen_builder *b)
{
    describe_rows(b, gen_layer_type(b), 70);
    gen_push_zero_point(b, &b->inputs[0]);
    gen_push_zero_point(b, &b->inputs[1]);
    b->attrs.activation = QX_ACTIVATION_NONE;
    *gen_scales(b->outputs) *= b->call.op == QX_OP_MUL ? 8.0F : 3.0F;
    if (b->number % 3 == 2) {
        gen_push_zero_point(b, b->outputs);
    }
    finish(b, GEN_EXTREMES, "codes and zero points at the ends of their types");
}

static void activations(gen_builder *b)
{
    describe_rows(b, gen_layer_type(b), 100);
    const double before = gen_scale(b->outputs, 0);
    gen_put_bounds_on_ties(b, b->outputs);
    for (size_t i = 0; i < (b->call.op == QX_OP_MUL ? 1U : 2U); i++) {
        *gen_scales(&b->inputs[i]) *= (float)(gen_scale(b->outputs, 0) / before);
    }
    finish(b, GEN_SPREAD, "an activation's bounds on and beside ties");
}

static void all_pairs(gen_builder *b)
{
    const bool whole = b->number % 3 == 1;
    describe(b, QX_I8, (qx_shape){2, {256, whole ? 256 : 1}},
             (qx_shape){2, {whole ? 256 : 1, 256}});
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        gen_put(&b->inputs[0], i, (int64_t)(whole ? i / 256 : i) - 128);
        gen_put(&b->inputs[1], i, (int64_t)(i % 256) - 128);
    }
    gen_explain(b, "all 65,536 pairs of codes");
}

// With one scale 1 - 2^-19 times the other, operands that cancel leave a sum of a few units, and
// the output's multiplier halves it.
static void cancellation(gen_builder *b)
{
    const qx_shape shape = {1, {41}};
    const qx_tensor *first = gen_input(b, gen_activations(b, QX_I8, shape));
    const qx_tensor *second = gen_input(b, gen_activations(b, QX_I8, shape));
    gen_output(b, gen_activations(b, QX_I8, shape));
    const float scale = gen_power_of_two(&b->random, -6, -2);
    *gen_scales(first) = scale;
    *gen_scales(second) = scale * (1 - 0x1p-19F);
    *gen_scales(b->outputs) = ldexpf(scale, (int)(b->number % 3) - 18);
    for (size_t i = 0; i < shape.dims[0]; i++) {
        const int distance = gen_int(&b->random, -50, 50);
        gen_put(first, i, qx_zero_point_of(first, 0) + distance);
        gen_put(second, i,
                qx_zero_point_of(second, 0) + (b->call.op == QX_OP_ADD ? -distance : distance));
    }
    gen_explain(b, "operands that cancel, so that the ties of the high multiply show");
}

const char *gen_tiny_output_scale(gen_builder *b)
{
    *gen_scales(b->outputs) =
        ldexpf(fmaxf(*gen_scales(b->inputs), *gen_scales(&b->inputs[1])), -19);
    return "the output's multiplier is exactly 1";
}

// A residual connection, a gate for each channel on either side, and a constant.
static void networks(gen_builder *b)
{
    const qx_shape map = gen_feature_map_turn(b);
    const qx_shape gate = {4, {1, 1, 1, map.dims[3]}};
    const qx_shape pairs[][2] = {{map, map}, {map, gate}, {gate, map}, {map, {1, {1}}}};
    const qx_shape *pair = GEN_TURN_OF(b, pairs);
    describe(b, gen_layer_type(b), pair[0], pair[1]);
    finish(b, GEN_TIES, "the usual operands of networks");
}

static void unsigned_codes(gen_builder *b)
{
    const size_t kind = gen_turn(b, 5);
    if (kind < 2) {
        build_parting(b, QX_U8, kind == 0, "u8 results that the last bits decide");
        return;
    }
    qx_shape shapes[2];
    gen_pair_shapes(b, shapes);
    describe(b, QX_U8, shapes[0], shapes[1]);
    if (kind == 4) {
        gen_push_zero_point(b, &b->inputs[0]);
        gen_push_zero_point(b, &b->inputs[1]);
    }
    finish(b, kind == 4 ? GEN_EXTREMES : GEN_TIES, "u8 codes");
}

const gen_family gen_binary_families[] = {
    {GEN_TFLM | GEN_LITERT, "ties", ties, 14, 6},
    {GEN_TFLM, "rounding", rounding, 8, 6},
    {GEN_TFLM | GEN_LITERT, "quotients", gen_binary_quotients, 10, 4},
    {GEN_TFLM, "tails", tails, 60, 2},
    {GEN_TFLM, "patterns", patterns, 81, 0},
    {GEN_TFLM, "ranks", ranks, 20, 2},
    {GEN_TFLM, "combinations", combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "scales", scales, 14, 7},
    {GEN_TFLM, "extremes", extremes, 9, 3},
    {GEN_TFLM, "activations", activations, 8, 0},
    {GEN_TFLM, "all-pairs", all_pairs, 2, 1},
    {GEN_TFLM, "clamping", gen_clamped_results, 4, 1},
    {GEN_TFLM, "networks", networks, 4 * GEN_FEATURE_MAPS, 0},
    {GEN_TFLM | GEN_F64, "u8", unsigned_codes, 40, 15},
    {0},
};

const gen_family gen_sum_families[] = {
    {GEN_TFLM, "cancellation", cancellation, 6, 3},
    {0},
};
