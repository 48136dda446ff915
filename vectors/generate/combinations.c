// Layers that are unusual in several ways at once, for mistakes that need two things to show.
#include "layer_families.h"

typedef struct stretch {
    gen_size size;
    size_t length;
} stretch;

// A fully connected layer has only the first five.
static const stretch stretches[] = {
    {GEN_FAN, GEN_LONG},   {GEN_FAN, GEN_LONGER}, {GEN_INPUTS, GEN_LONG},  {GEN_INPUTS, GEN_LONGER},
    {GEN_BATCH, GEN_LONG}, {GEN_WIDTH, GEN_LONG}, {GEN_WIDTH, GEN_LONGER}, {GEN_HEIGHT, GEN_LONGER},
};

// The first rounds have every oddity; later ones each by chance.
static bool has_oddity(gen_builder *b, size_t round)
{
    return round < 2 || gen_one_in(&b->random, 2);
}

static void draw_odd_window(gen_builder *b, gen_plan *plan, size_t round)
{
    const size_t strided = has_oddity(b, round) ? round % 2 : 2;
    const bool dilates = qx_op_is_weighted(b->call.op) && has_oddity(b, round);
    const size_t dilated = !dilates ? 2 : round < 2 ? round : gen_below(&b->random, 2);
    b->attrs.padding = has_oddity(b, round) ? QX_PADDING_SAME : QX_PADDING_VALID;
    for (size_t side = 0; side < 2; side++) {
        b->attrs.stride[side] = side == strided ? 2 : 1;
        b->attrs.dilation[side] = side == dilated ? 2 : 1;
        gen_pin(plan, (gen_size)(GEN_TAPS_DOWN + side), side == round % 2 ? 3 : 2);
        gen_pin(plan, (gen_size)(GEN_HEIGHT + side), side == dilated && side != strided ? 3 : 2);
    }
}

// Every size is as small as still shows its oddity.
static gen_plan odd_plan(gen_builder *b, size_t round)
{
    gen_plan plan = gen_draw_plan(b);
    const bool weighted = qx_op_is_weighted(b->call.op);
    plan.types = gen_types_at(0);
    plan.one_scale = plan.null_bias = plan.extreme_zero_points = false;
    plan.end_zero_points = has_oddity(b, round);
    b->attrs.activation = has_oddity(b, round) ? QX_ACTIVATION_RELU6 : QX_ACTIVATION_NONE;
    gen_pin(&plan, GEN_BATCH, has_oddity(b, round) ? 2 : 1);
    gen_pin(&plan, GEN_INPUTS, !gen_has_window(b) ? 5 : 2);
    const bool fans = weighted && (!gen_is_depthwise(b) || has_oddity(b, round));
    gen_pin(&plan, GEN_FAN, fans ? 2 + round % 2 : 1);
    if (gen_has_window(b)) {
        draw_odd_window(b, &plan, round);
    }
    if (weighted && round % 3 == 1) {
        plan.style = GEN_TIES;
        plan.multiplier = 0x1p-20;
    }
    return plan;
}

// Lengths are those of the input, and channels those of the output.
static void apply_stretch(const gen_builder *b, gen_plan *plan, stretch longer)
{
    const bool mixes = gen_mixes_channels(b);
    size_t unit = 1;
    if (longer.size == GEN_HEIGHT || longer.size == GEN_WIDTH) {
        unit = (size_t)b->attrs.stride[longer.size - GEN_HEIGHT];
    } else if (longer.size == GEN_FAN && !mixes) {
        longer.size = GEN_INPUTS;
        unit = plan->sizes[GEN_FAN];
    }
    gen_pin(plan, longer.size, (longer.length + unit - 1) / unit);
}

static size_t stretch_count(const gen_builder *b)
{
    return !gen_has_window(b) ? 5 : QX_COUNT_OF(stretches);
}

void gen_odd_combinations(gen_builder *b)
{
    gen_plan plan = odd_plan(b, b->number / stretch_count(b));
    apply_stretch(b, &plan, stretches[b->number % stretch_count(b)]);
    gen_build_plan(b, &plan);
    gen_explain(b, "one long dimension, with a batch, unequal steps and zero points at an end");
}

void gen_long_pairs(gen_builder *b)
{
    static const stretch pairs[][2] = {
        {{GEN_FAN, GEN_LONGER}, {GEN_INPUTS, GEN_LONGER}},
        {{GEN_FAN, GEN_LONGER}, {GEN_BATCH, 17}},
        {{GEN_INPUTS, GEN_LONGER}, {GEN_BATCH, 17}},
        {{GEN_FAN, GEN_LONGER}, {GEN_WIDTH, GEN_LONG}},
        {{GEN_INPUTS, GEN_LONGER}, {GEN_WIDTH, GEN_LONG}},
        {{GEN_FAN, GEN_LONG}, {GEN_WIDTH, GEN_LONGER}},
        {{GEN_INPUTS, GEN_LONG}, {GEN_WIDTH, GEN_LONGER}},
        {{GEN_HEIGHT, GEN_LONG}, {GEN_WIDTH, GEN_LONG}},
    };
    const size_t count = !gen_has_window(b) ? 3 : QX_COUNT_OF(pairs);
    gen_plan plan = odd_plan(b, b->number);
    apply_stretch(b, &plan, pairs[b->number % count][0]);
    apply_stretch(b, &plan, pairs[b->number % count][1]);
    gen_build_plan(b, &plan);
    gen_explain(b, "two long dimensions");
}

// So little else that a small target has room for them: either a bias or a scale for each.
void gen_many_channels(gen_builder *b)
{
    gen_plan plan = odd_plan(b, 0);
    for (gen_size size = GEN_HEIGHT; size < GEN_SIZE_COUNT; size++) {
        gen_pin(&plan, size, 1);
    }
    plan.one_scale = b->number % 2 == 1;
    plan.null_bias = !plan.one_scale;
    plan.end_zero_points = plan.one_scale;
    gen_pin(&plan, !gen_has_window(b) ? GEN_INPUTS : GEN_TAPS_ACROSS, 2);
    b->attrs.padding = QX_PADDING_VALID;
    apply_stretch(b, &plan, (stretch){GEN_FAN, 259});
    gen_pin(&plan, GEN_BATCH, plan.one_scale ? 2 : 1);
    gen_build_plan(b, &plan);
    gen_explain(b, "more channels than an index of 8 bits counts");
}
