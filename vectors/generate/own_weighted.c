// Weighted layers at the ties of a profile file's arithmetic, and at its accumulator's limits.
#include <math.h>

#include "fixed_edges.h"
#include "layer_families.h"
#include "own_edges.h"
#include "ref/ref.h"
#include "steering.h"

#define STEP_TRIES 16
#define MULTIPLIER_TRIES 1024
#define MOST_DEPTH 4096
// About the size of a product of two 8-bit codes at their ends.
#define LARGE_PRODUCT 16000.0

// One channel's way from a bias to output steps, where no partial sum saturates.
typedef struct channel {
    ref_arithmetic whole;
    ref_factor factor;
    int64_t products;
    int32_t zero_point;
} channel;

static ref_factor factor_of(const ref_arithmetic *whole, ref_pair pair, double real)
{
    return ref_own_factor(
        whole, whole->multiplier_from == REF_FROM_SCALES ? ref_own_pair(whole, real) : pair);
}

static ref_pair pair_of(double real)
{
    return ref_steps_of(QX_PROFILE_TFLM)->quantize_multiplier(real);
}

static ref_arithmetic whole_of(const gen_builder *b, const ref_arithmetic *own)
{
    return ref_completed(own, qx_method_of_call(&b->call), qx_weighted_shape_of(&b->call).wide);
}

static channel channel_of(const gen_builder *b, const ref_arithmetic *own, size_t c,
                          int64_t products)
{
    const qx_params *params = b->call.params;
    const ref_pair pair = params->f32_multipliers != NULL
                              ? pair_of(qx_f32_of_bits((uint32_t)params->f32_multipliers[c]))
                              : (ref_pair){params->multipliers[c], params->shifts[c]};
    channel way = {whole_of(b, own), {0}, products, params->output_offset};
    way.factor = factor_of(&way.whole, pair, gen_real_multiplier(b, c));
    return way;
}

static int64_t steps_for(const channel *way, int64_t bias)
{
    const bool late = way->whole.bias == REF_BIAS_AFTER_RESCALE;
    const int64_t held = ref_own_held(&way->whole, way->products + (late ? 0 : bias));
    return (int64_t)ref_own_rescale(&way->whole, held, way->factor, way->zero_point) +
           (late ? ref_own_rescale(&way->whole, bias, way->factor, 0) : 0);
}

// The least bias that gives `step` or more, of those that keep the sum within `limit`.
static int64_t start_of_step(const channel *way, int64_t step, int64_t limit)
{
    int64_t below = -limit - way->products;
    int64_t start = limit - 1 - way->products;
    while (start - below > 1) {
        const int64_t middle = below + (start - below) / 2;
        if (steps_for(way, middle) >= step) {
            start = middle;
        } else {
            below = middle;
        }
    }
    return start;
}

// Half of an i32 bias's range is left for the products.
static int64_t limit_of(const gen_builder *b, const ref_arithmetic *whole)
{
    const int most = b->inputs[2].type == QX_I64 ? 47 : 31;
    return INT64_C(1) << ((whole->accumulator_bits < most ? whole->accumulator_bits : most) - 1);
}

static int64_t parting_bias(gen_builder *b, const channel *own, const channel *rival)
{
    const qx_params *params = b->call.params;
    const int64_t limit = limit_of(b, &own->whole);
    const int64_t least = params->activation_min - params->output_offset + 1;
    const int64_t most = params->activation_max - params->output_offset;
    const int64_t first = gen_limited(steps_for(own, -limit - own->products) + 1, least, most);
    const int64_t last = gen_limited(steps_for(own, limit - 1 - own->products), least, most);
    int64_t start = 0;
    for (int attempt = 0; attempt < STEP_TRIES; attempt++) {
        const int64_t step = gen_between(&b->random, first < last ? first : last, last);
        start = start_of_step(own, step, limit);
        for (int64_t bias = start - 1; bias <= start; bias++) {
            if (steps_for(own, bias) != steps_for(rival, bias)) {
                return bias;
            }
        }
    }
    return start - gen_int(&b->random, 0, 1);
}

static const ref_arithmetic *rival_of(const gen_builder *b, const gen_neighbours *near, size_t c)
{
    return &near->each[(c + 29 * b->number) % near->count];
}

void gen_steer_own_bias(gen_builder *b, const gen_neighbours *near)
{
    const size_t channels = qx_weighted_shape_of(&b->call).channels;
    const size_t pixels = qx_elements_of(b->outputs) / channels;
    for (size_t c = 0; b->call.params->channels != 0 && c < channels; c++) {
        const size_t pixel = gen_below(&b->random, pixels);
        const int64_t products = ref_sum_of_products(&b->call, pixel * channels + c);
        const channel own = channel_of(b, &near->own, c, products);
        const channel rival = channel_of(b, rival_of(b, near, c), c, products);
        gen_put(&b->inputs[2], c, parting_bias(b, &own, &rival));
    }
}

// Gives a channel a multiplier that its rival rounds to another value, if it finds one.
static void aim_multiplier(gen_builder *b, const gen_neighbours *near, size_t c)
{
    const ref_arithmetic own = whole_of(b, &near->own);
    const ref_arithmetic rival = whole_of(b, rival_of(b, near, c));
    const double about = gen_real_multiplier(b, c);
    const bool alike = memcmp(&own, &rival, offsetof(ref_arithmetic, first_rounding)) == 0;
    for (int attempt = 0; !alike && attempt < MULTIPLIER_TRIES; attempt++) {
        const double wanted = gen_multiplier_at_edge(&b->random, &own, about);
        gen_scales(&b->inputs[1])[c] =
            (float)(wanted * gen_scale(b->outputs, 0) / gen_scale(b->inputs, 0));
        const double real = gen_real_multiplier(b, c);
        const ref_factor ours = factor_of(&own, pair_of(real), real);
        const ref_factor theirs = factor_of(&rival, pair_of(real), real);
        if (ours.multiplier != theirs.multiplier || ours.shift != theirs.shift) {
            break;
        }
    }
    gen_scales(&b->inputs[2])[c] = (float)(gen_scale(b->inputs, 0) * gen_scale(&b->inputs[1], c));
}

static void build_ties(gen_builder *b, gen_plan *plan, const gen_neighbours *near, double limit)
{
    plan->multiplier_bits = gen_one_in(&b->random, 2) ? gen_int(&b->random, 1, 3) : 0;
    const double steps = plan->types.input == QX_I16 ? 0x1p14 : 0x1p6;
    const size_t size = gen_below(&b->random, 3);
    if (size != 0) {
        plan->multiplier = size == 1 ? gen_power_of_two(&b->random, -7, 0) : steps / limit;
    }
    gen_build_plan(b, plan);
    for (size_t c = 0; c < b->inputs[1].quantization.count; c++) {
        aim_multiplier(b, near, c);
    }
    attach_params(&b->call, &b->memory);
    if (b->call.params != NULL) {
        gen_steer_own_bias(b, near);
    }
}

// Inputs at the end that is far from their zero point, and weights that take each sum one way and
// then part of the way back: along the height, the width or the channels, so that the order shows.
static void fill_there_and_back(gen_builder *b, size_t channels, size_t depth)
{
    const bool high = qx_zero_point_of(b->inputs, 0) <= 0;
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const int64_t inward = gen_between(&b->random, 0, 16);
        gen_put(b->inputs, i,
                high ? qx_type_max(b->inputs->type) - inward
                     : qx_type_min(b->inputs->type) + inward);
    }
    const qx_window window = qx_weighted_shape_of(&b->call).window;
    const size_t width = (size_t)window.along[1].taps;
    const size_t sizes[3] = {(size_t)window.along[0].taps, width,
                             depth / width / (size_t)window.along[0].taps};
    const size_t strides[3] = {width * sizes[2], sizes[2], 1};
    for (size_t c = 0; c < channels; c++) {
        const size_t axis = sizes[c % 3] > 1 ? c % 3 : sizes[2] > 1 ? 2 : 0;
        const size_t turn = sizes[axis] - (sizes[axis] + 1) / (size_t)gen_int(&b->random, 2, 4);
        const int64_t sign = gen_sign(&b->random);
        for (size_t k = 0; k < depth; k++) {
            const int64_t weight = sign * gen_between(&b->random, 100, 127);
            gen_put(&b->inputs[1], gen_weight_at(b, channels, depth, c, k),
                    k / strides[axis] % sizes[axis] < turn ? weight : -weight);
        }
    }
}

static void pin_depth(gen_builder *b, gen_plan *plan, size_t depth)
{
    const bool depthwise = gen_is_depthwise(b);
    const size_t side = !gen_has_window(b) ? 1 : depthwise ? (size_t)sqrt((double)depth) + 1 : 3;
    gen_pin(plan, GEN_BATCH, 1);
    if (gen_has_window(b)) {
        b->attrs.padding = gen_one_in(&b->random, 4) ? QX_PADDING_SAME : QX_PADDING_VALID;
        gen_set_window(b, plan, side, 1);
        gen_pin(plan, GEN_HEIGHT, b->attrs.padding == QX_PADDING_SAME ? 3 : 1);
        gen_pin(plan, GEN_WIDTH, 2);
    }
    gen_pin(plan, GEN_FAN, depthwise ? 1 : 12);
    gen_pin(plan, GEN_INPUTS, depthwise ? 12 : depth / side / side + 1);
}

// Twice the limit is still inside the output's range, so that whatever happens to a sum shows.
static void build_limits(gen_builder *b, gen_plan *plan, double limit)
{
    const bool deep = gen_one_in(&b->random, 2);
    const double product = LARGE_PRODUCT * (plan->types.input == QX_I16 ? 256 : 1);
    if (deep) {
        pin_depth(b, plan, (size_t)fmin(fmax(2.5 * limit / product, 9), MOST_DEPTH));
    }
    plan->style = GEN_EXTREMES;
    plan->multiplier = (plan->types.input == QX_I16 ? 0x1p12 : 0x1p4) / limit;
    b->attrs.activation = QX_ACTIVATION_NONE;
    gen_build_plan(b, plan);
    if (plan->types.output != QX_I32 && plan->types.input != QX_I16) {
        *gen_zero_points(b->outputs) /= 8;
    }
    attach_params(&b->call, &b->memory);
    if (b->call.params == NULL) {
        return;
    }
    const size_t channels = qx_weighted_shape_of(&b->call).channels;
    if (deep) {
        fill_there_and_back(b, channels, qx_elements_of(&b->inputs[1]) / channels);
    }
    for (size_t c = 0; c < channels; c++) {
        const int64_t products = ref_sum_of_products(&b->call, c);
        const int64_t end = gen_sign(&b->random) * (int64_t)limit;
        const int64_t beside = c % 2 == 0
                                   ? gen_between(&b->random, -2, 1)
                                   : gen_between(&b->random, -(int64_t)limit, (int64_t)limit) / 2;
        gen_put(&b->inputs[2], c, deep ? beside : end + beside - (c % 4 < 3 ? products : 0));
    }
}

bool gen_build_own_weighted(gen_builder *b, const gen_neighbours *near, ref_width width)
{
    gen_plan plan = gen_draw_plan(b);
    size_t skipped = width == REF_16_BIT && gen_one_in(&b->random, 3);
    size_t index = 0;
    for (; index < gen_types_count(b); index++) {
        plan.types = gen_types_at(index);
        if ((plan.types.input == QX_I16) == (width == REF_16_BIT) && skipped-- == 0) {
            break;
        }
    }
    if (index == gen_types_count(b)) {
        return false;
    }
    plan.null_bias = plan.one_scale = false;
    const size_t channels = 20 + gen_below(&b->random, 16);
    gen_pin(&plan, gen_is_depthwise(b) ? GEN_INPUTS : GEN_FAN,
            channels / (gen_is_depthwise(b) ? plan.sizes[GEN_FAN] : 1));
    const int most = plan.types.bias == QX_I64 ? 44 : 32;
    const int bits = near->own.accumulator_bits;
    const double limit = ldexp(1, (bits != 0 && bits < most ? bits : most) - 1);
    if (bits != 0 && b->number % 3 == 1) {
        // An i32 output is the accumulator itself, to the last bit.
        plan.types.output = width == REF_8_BIT && b->number % 12 == 7 ? QX_I32 : plan.types.output;
        build_limits(b, &plan, limit);
    } else {
        build_ties(b, &plan, near, fmin(limit, 0x1p36));
    }
    return true;
}
