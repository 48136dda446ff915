// Cases of svdf.
#include <math.h>

#include "generate/layer_families.h"

enum {
    INPUT,
    FEATURE_WEIGHTS,
    TIME_WEIGHTS,
    BIAS,
    STATE
};

typedef struct form {
    qx_shape input;
    size_t units;
    size_t rank;
    size_t steps;
    qx_type state;
    bool biased;
} form;

static form draw_form(gen_builder *b, qx_shape input)
{
    form drawn = {.input = input, .state = gen_turn(b, 2) == 0 ? QX_I16 : QX_I8};
    const bool tall = input.dims[0] > 8;
    drawn.units = tall ? 2 : 5 + gen_below(&b->random, 8);
    drawn.rank = 1 + gen_below(&b->random, 2);
    drawn.steps = 2 + gen_below(&b->random, tall ? 2 : 5);
    drawn.biased = b->number % 5 != 4;
    return drawn;
}

static void add_constant(gen_builder *b, qx_type type, qx_shape shape, double scale)
{
    const qx_tensor *added =
        gen_input(b, gen_quantized(b, type, (gen_frame){shape, GEN_PER_TENSOR}));
    *gen_scales(added) = (float)scale;
    *gen_zero_points(added) = 0;
}

// The weights' scales are those at which weights of nearly full range spread the results.
static void describe_form(gen_builder *b, form f)
{
    const size_t batch = f.input.dims[0];
    const size_t depth = f.input.dims[1];
    const size_t filters = f.units * f.rank;
    const double top = (double)qx_type_max(f.state);
    const qx_tensor state = gen_activations(b, f.state, (qx_shape){2, {batch, filters * f.steps}});
    const qx_tensor *input = gen_input(b, gen_activations(b, QX_I8, f.input));
    const qx_tensor *output =
        gen_output(b, gen_activations(b, QX_I8, (qx_shape){2, {batch, f.units}}));
    const double into_state = top / 16384 / sqrt((double)depth + 1) * gen_f64(&b->random, 0, 0);
    const double into_output = 128 / top / fmin(top, 1024) / sqrt((double)(f.rank * f.steps));
    add_constant(b, QX_I8, (qx_shape){2, {filters, depth}},
                 into_state * gen_scale(&state, 0) / gen_scale(input, 0));
    const double jitter = gen_f64(&b->random, 0, 0);
    add_constant(b, f.state, (qx_shape){2, {filters, f.steps}},
                 into_output * jitter * gen_scale(output, 0) / gen_scale(&state, 0));
    if (f.biased) {
        add_constant(b, QX_I32, (qx_shape){1, {f.units}},
                     gen_scale(&state, 0) * gen_scale(&b->inputs[TIME_WEIGHTS], 0));
    } else {
        gen_input(b, (qx_tensor){.type = QX_ABSENT});
    }
    gen_input(b, state);
    gen_output(b, state);
    b->attrs.rank = (int32_t)f.rank;
}

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    (void)type;
    describe_form(b, draw_form(b, shape));
}

static double real_multiplier(const gen_builder *b, size_t data, size_t weights,
                              const qx_tensor *to)
{
    return gen_scale(&b->inputs[data], 0) * gen_scale(&b->inputs[weights], 0) / gen_scale(to, 0);
}

static void fill_near(gen_builder *b, size_t input, double reach, gen_style style)
{
    const qx_tensor *tensor = &b->inputs[input];
    gen_fill_in_style(b, tensor, gen_codes_near(tensor, qx_zero_point_of(tensor, 0), reach), style);
}

// Each sum is given the size at which its results spread, and no sum leaves 32 bits.
static void fill(gen_builder *b, gen_style style)
{
    const qx_tensor *state = &b->inputs[STATE];
    const double top = (double)qx_type_max(state->type);
    const double taps = (double)b->attrs.rank * (double)b->inputs[TIME_WEIGHTS].shape.dims[1];
    const double product = top / real_multiplier(b, INPUT, FEATURE_WEIGHTS, state) /
                           sqrt((double)b->inputs[INPUT].shape.dims[1] + 1);
    const double sum = fmin(128 / real_multiplier(b, STATE, TIME_WEIGHTS, b->outputs), 0x1p28);
    const double weight = fmin(sum / top / sqrt(taps), 0x1p30 / top / taps);
    fill_near(b, INPUT, fmax(sqrt(product), product / 128), style);
    fill_near(b, FEATURE_WEIGHTS, sqrt(product), style);
    fill_near(b, TIME_WEIGHTS, weight, state->type == QX_I8 ? style : GEN_SPREAD);
    fill_near(b, STATE, top, style);
    if (b->inputs[BIAS].type != QX_ABSENT) {
        fill_near(b, BIAS, sum / 4, GEN_SPREAD);
    }
}

static void finish(gen_builder *b, const char *aim)
{
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, aim);
}

static void histories(gen_builder *b)
{
    static const size_t steps[] = {8, 1, 2, 3, 15, 16, 17, 33};
    form f = draw_form(b, (qx_shape){2, {1 + gen_below(&b->random, 3), 7}});
    f.steps = GEN_TURN_OF(b, steps);
    f.rank = 1 + gen_turn(b, 3);
    f.units = 1 + gen_below(&b->random, 6);
    describe_form(b, f);
    finish(b, "histories of one step or many, with one to three filters a unit");
}

static void round_to_power_of_two(const qx_tensor *tensor)
{
    *gen_scales(tensor) = ldexpf(1, ilogbf(*gen_scales(tensor)));
}

static void ties(gen_builder *b)
{
    describe(b, QX_I8, (qx_shape){2, {4, 5}});
    round_to_power_of_two(b->inputs);
    round_to_power_of_two(b->outputs);
    const qx_tensor *state = &b->inputs[STATE];
    const float eighth = 0.125F;
    *gen_scales(state) = *gen_scales(b->inputs);
    *gen_scales(&b->inputs[FEATURE_WEIGHTS]) = eighth;
    *gen_scales(&b->inputs[TIME_WEIGHTS]) = eighth * *gen_scales(b->outputs) / *gen_scales(state);
    if (b->inputs[BIAS].type != QX_ABSENT) {
        *gen_scales(&b->inputs[BIAS]) = eighth * *gen_scales(b->outputs);
    }
    gen_fill_layer(b, GEN_SPREAD);
    fill_near(b, INPUT, 12, GEN_SPREAD);
    fill_near(b, FEATURE_WEIGHTS, 12, GEN_SPREAD);
    fill_near(b, TIME_WEIGHTS, 5, GEN_SPREAD);
    fill_near(b, STATE, 40, GEN_SPREAD);
    gen_explain(b, "multipliers of 1/8, and so exact ties in the state and the output");
}

static void full_state(gen_builder *b)
{
    describe(b, QX_I8, (qx_shape){2, {3, 9}});
    gen_push_zero_point(b, &b->inputs[STATE]);
    finish(b, "features beyond the state's type: they are clamped, and wrap with the zero point");
    *gen_scales(b->inputs) *= 6;
}

static void output_rounding(gen_builder *b)
{
    describe(b, QX_I8, (qx_shape){2, {3, 9}});
    finish(b, "an output scale at which an output is about to change");
    gen_bisect_scale(b, gen_scales(b->outputs), 1 << 19, gen_one_in(&b->random, 2));
}

static void no_depth(gen_builder *b)
{
    describe(b, QX_I8, (qx_shape){2, {2, 0}});
    finish(b, "an input with no channels");
}

static void extensions(gen_builder *b)
{
    form f = draw_form(b, (qx_shape){2, {2, 3}});
    const size_t kind = gen_turn(b, 3);
    f.input.dims[0] *= kind != 0;
    f.units *= kind != 1;
    if (kind == 2) {
        f.state = QX_I16;
        f.steps = 6;
    }
    describe_form(b, f);
    gen_fill_whole_ranges(b, GEN_SPREAD);
    const ref_range large = {30000, INT16_MAX};
    if (kind == 2) {
        gen_fill_in_style(b, &b->inputs[TIME_WEIGHTS], large, GEN_SPREAD);
        gen_fill_in_style(b, &b->inputs[STATE], large, GEN_SPREAD);
    }
    gen_explain(b, kind == 2 ? "sums that wrap in 32 bits" : "an empty state");
}

static void networks(gen_builder *b)
{
    static const size_t depths[] = {16, 40, 64};
    form f = draw_form(b, (qx_shape){2, {1, GEN_TURN_OF(b, depths)}});
    f.steps = gen_turn(b, 2) == 0 ? 8 : 32;
    f.units = gen_turn(b, 2) == 0 ? 16 : 32;
    describe_form(b, f);
    finish(b, "the usual sizes of keyword spotters");
}

static const gen_family families[] = {
    {GEN_TFLM | GEN_F64, "histories", histories, 48, 2},
    {GEN_TFLM | GEN_F64, "ties", ties, 12, 4},
    {GEN_TFLM, "full-state", full_state, 12, 0},
    {GEN_TFLM | GEN_F64, "output-rounding", output_rounding, 24, 24},
    {GEN_TFLM, "empty", no_depth, 2, 0},
    {GEN_TFLM, "extensions", extensions, 6, 0},
    {GEN_TFLM, "networks", networks, 24, 0},
    {0},
};

static const char *zero_rank(gen_builder *b)
{
    b->attrs.rank = 0;
    return "the rank is 0";
}

static const char *shorter_state(gen_builder *b)
{
    b->inputs[STATE].shape.dims[1]--;
    return "the state has an element too few";
}

static const char *other_state_type(gen_builder *b)
{
    b->inputs[STATE].type = b->outputs[1].type = QX_I8;
    return "the state is i8, and the time weights are i16";
}

static const char *other_next_scale(gen_builder *b)
{
    *gen_scales(&b->outputs[1]) *= 2;
    return "the next state has another scale than the state";
}

static const char *weights_zero_point(gen_builder *b)
{
    *gen_zero_points(&b->inputs[FEATURE_WEIGHTS]) = 1;
    return "the feature weights have a zero point";
}

static const char *shorter_bias(gen_builder *b)
{
    b->inputs[BIAS].shape.dims[0]--;
    return "the bias has an element too few";
}

static const char *overflowing_multiplier(gen_builder *b)
{
    *gen_scales(b->inputs) = *gen_scales(&b->inputs[FEATURE_WEIGHTS]) = 0x1p100F;
    return "a multiplier beyond every f32";
}

const gen_operation gen_svdf_operation = {
    .families = {families},
    .describe = describe,
    .least_rank = 2,
    .most_rank = 2,
    .faults = {zero_rank, shorter_state, other_state_type, other_next_scale, weights_zero_point,
               shorter_bias, overflowing_multiplier},
    .fill = fill,
};
