// Families of weighted and pooling layers that aim at their shapes, and the rest of pooling's.
#include "layer_families.h"

static void build(gen_builder *b, gen_plan *plan, const char *aim)
{
    if (qx_op_is(b->call.op, QX_AVERAGES) && plan->style == GEN_SPREAD && b->number % 2 == 0) {
        plan->style = GEN_TIES;
    }
    gen_build_explained(b, plan, aim);
}

void gen_set_window(gen_builder *b, gen_plan *plan, size_t taps, int32_t stride)
{
    for (size_t side = 0; gen_has_window(b) && side < 2; side++) {
        gen_pin(plan, (gen_size)(GEN_TAPS_DOWN + side), taps);
        b->attrs.stride[side] = stride;
        b->attrs.dilation[side] = 1;
    }
}

// The first round of `period` cases has the types for which kernels have their fast paths.
static gen_plan plan_in_rounds(gen_builder *b, size_t period)
{
    gen_plan plan = gen_draw_plan(b);
    plan.types = b->number < period ? gen_types_at(0) : plan.types;
    return plan;
}

static void mixed(gen_builder *b)
{
    gen_plan plan = gen_draw_plan(b);
    gen_pin(&plan, GEN_BATCH, plan.sizes[GEN_BATCH] + (b->number == 0));
    build(b, &plan, "every size and attribute drawn by itself");
}

static void channels(gen_builder *b)
{
    gen_plan plan = plan_in_rounds(b, GEN_TILE_SIZES);
    gen_pin(&plan, gen_mixes_channels(b) ? GEN_FAN : GEN_INPUTS, gen_tile_size(b->number));
    if (!gen_mixes_channels(b) && b->number < GEN_TILE_SIZES) {
        plan.sizes[GEN_FAN] = 1;
    }
    build(b, &plan, "output channels around the size of a tile");
}

void gen_input_depths(gen_builder *b)
{
    gen_plan plan = plan_in_rounds(b, GEN_TILE_SIZES);
    gen_pin(&plan, GEN_INPUTS, gen_tile_size(b->number));
    build(b, &plan, "input channels around the size of a vector");
}

static void rows(gen_builder *b)
{
    static const size_t counts[] = {7, 1, 2, 3, 4, 5, 6, 8, 9, 11, 12, 13, 15, 16, 17, 31, 33, 65};
    gen_plan plan = plan_in_rounds(b, QX_COUNT_OF(counts));
    const bool images = gen_has_window(b);
    const gen_size size = images && b->number < QX_COUNT_OF(counts) ? GEN_WIDTH
                          : images && b->number % 2 == 0            ? GEN_HEIGHT
                                                                    : GEN_BATCH;
    gen_pin(&plan, size, GEN_TURN_OF(b, counts));
    build(b, &plan, "rows around the height of a tile");
}

// An even window has uneven padding with stride 1, and the first case has one each way.
static void padding(gen_builder *b)
{
    static const size_t taps[] = {4, 2, 3, 7, 5, 6};
    gen_plan plan = gen_draw_plan(b);
    b->attrs.padding = QX_PADDING_SAME;
    gen_pin(&plan, GEN_TAPS_DOWN, GEN_TURN_OF(b, taps));
    gen_pin(&plan, GEN_TAPS_ACROSS, taps[(b->number / 6 + 1) % QX_COUNT_OF(taps)]);
    if (b->number == 0) {
        gen_set_window(b, &plan, 4, 1);
        gen_pin(&plan, GEN_TAPS_ACROSS, 2);
        gen_pin(&plan, GEN_HEIGHT, 3);
        gen_pin(&plan, GEN_WIDTH, 5);
    }
    build(b, &plan, "uneven padding, and windows that hang over both ends");
}

static void strides(gen_builder *b)
{
    static const int32_t steps[] = {2, 3, 1, 4, 5};
    gen_plan plan = gen_draw_plan(b);
    b->attrs.stride[0] = steps[b->number % 5];
    b->attrs.stride[1] = steps[(b->number + b->number / 5 + 1) % 5];
    gen_pin(&plan, GEN_HEIGHT, 2 + gen_below(&b->random, 2));
    gen_pin(&plan, GEN_WIDTH, 2 + gen_below(&b->random, 3));
    build(b, &plan, "unequal strides, some longer than the window");
}

static void dilations(gen_builder *b)
{
    static const int32_t steps[] = {2, 3, 1, 5};
    gen_plan plan = gen_draw_plan(b);
    for (size_t side = 0; side < 2; side++) {
        b->attrs.dilation[side] = steps[(b->number + side * (b->number / 4 + 1)) % 4];
        gen_pin(&plan, (gen_size)(GEN_TAPS_DOWN + side), 2 + gen_below(&b->random, 2));
        gen_pin(&plan, (gen_size)(GEN_HEIGHT + side), 3 + gen_below(&b->random, 2));
    }
    build(b, &plan, "unequal dilations");
}

// The windows that kernels have special paths for.
static void usual(gen_builder *b)
{
    static const size_t taps[] = {3, 1, 3, 5, 2};
    static const size_t widths[] = {8, 3, 16, 1, 32, 4, 24};
    gen_plan plan = plan_in_rounds(b, 35);
    const size_t side = GEN_TURN_OF(b, taps);
    gen_set_window(b, &plan, side, gen_int(&b->random, 1, 2));
    gen_pin(&plan, GEN_INPUTS, GEN_TURN_OF(b, widths));
    plan.sizes[GEN_FAN] = gen_mixes_channels(b) ? 8 * (1 + gen_below(&b->random, 4)) : 1;
    plan.sizes[GEN_WIDTH] += 6;
    plan.budget = 4500;
    build(b, &plan, "the square windows and round channel counts of real networks");
}

static void large(gen_builder *b)
{
    // Batch, height, width, taps, stride, input channels, output channels.
    static const uint16_t layers[][7] = {
        {1, 33, 35, 3, 2, 3, 8},  {1, 2, 300, 3, 1, 4, 5},   {1, 270, 2, 2, 1, 5, 3},
        {2, 9, 10, 3, 1, 40, 36}, {1, 2, 2, 1, 1, 520, 70},  {1, 3, 2, 2, 1, 9, 1030},
        {260, 1, 2, 2, 1, 7, 6},  {1, 260, 257, 1, 1, 1, 1},
    };
    const uint16_t *layer = layers[b->number % QX_COUNT_OF(layers)];
    gen_plan plan = plan_in_rounds(b, QX_COUNT_OF(layers));
    const bool images = gen_has_window(b);
    gen_set_window(b, &plan, layer[3], layer[4]);
    gen_pin(&plan, GEN_BATCH, images ? layer[0] : (size_t)layer[0] * layer[1] * layer[2]);
    gen_pin(&plan, GEN_HEIGHT, images ? layer[1] : 1);
    gen_pin(&plan, GEN_WIDTH, images ? layer[2] : 1);
    gen_pin(&plan, GEN_INPUTS, gen_mixes_channels(b) || layer[5] > layer[6] ? layer[5] : layer[6]);
    gen_pin(&plan, GEN_FAN, gen_mixes_channels(b) ? layer[6] : 1);
    build(b, &plan, "sizes beyond a block, or an index of 8 or 16 bits");
}

static void empty(gen_builder *b)
{
    static const gen_size sizes[] = {GEN_BATCH, GEN_INPUTS, GEN_FAN, GEN_HEIGHT, GEN_WIDTH};
    gen_plan plan = gen_draw_plan(b);
    const gen_size size = sizes[gen_turn(b, !gen_has_window(b) ? 3 : 5)];
    gen_pin(&plan, size == GEN_FAN && !qx_op_is_weighted(b->call.op) ? GEN_INPUTS : size, 0);
    build(b, &plan, "a dimension of 0");
}

static void pool_activations(gen_builder *b)
{
    gen_plan plan = gen_draw_plan(b);
    plan.bounds_on_ties = true;
    gen_pin(&plan, GEN_INPUTS, 19);
    build(b, &plan, "an activation's bounds on and beside ties");
}

static void whole_images(gen_builder *b)
{
    static const size_t windows[][2] = {{18, 16}, {7, 7},  {25, 5}, {8, 8},
                                        {1, 300}, {6, 10}, {33, 32}};
    static const gen_style styles[] = {GEN_PAIR_SUMS, GEN_TIES, GEN_TIES, GEN_EXTREMES};
    gen_plan plan = gen_draw_plan(b);
    const size_t *window = GEN_TURN_OF(b, windows);
    gen_set_window(b, &plan, window[0], 1);
    gen_pin(&plan, GEN_TAPS_ACROSS, window[1]);
    gen_pin(&plan, GEN_HEIGHT, 1);
    gen_pin(&plan, GEN_WIDTH, 1 + b->number % 2);
    b->attrs.padding = QX_PADDING_VALID;
    plan.style = GEN_TURN_OF(b, styles);
    plan.budget = 4000;
    build(b, &plan, "a window as large as the image, with sums beyond 16 bits");
}

const gen_family gen_weighted_shape_families[] = {
    {GEN_ALL, "mixed", mixed, 40, 10},
    {GEN_ALL, "channels", channels, 45, 2},
    {GEN_ALL, "rows", rows, 30, 1},
    {GEN_ALL, "large", large, 8, 0},
    {GEN_ALL, "empty", empty, 5, 1},
    {GEN_TFLM, "combinations", gen_odd_combinations, 48, 0},
    {GEN_TFLM, "long-pairs", gen_long_pairs, 8, 0},
    {GEN_TFLM, "many-channels", gen_many_channels, 4, 0},
    {0},
};

const gen_family gen_convolution_families[] = {
    {GEN_ALL, "types", gen_weighted_types, 42, 12},
    {GEN_ALL, "deep", gen_deep_sums, 7, 1},
    {GEN_ALL, "padding", padding, 30, 3},
    {GEN_ALL, "strides", strides, 25, 2},
    {GEN_ALL, "dilations", dilations, 24, 2},
    {GEN_ALL, "usual", usual, 42, 4},
    {0},
};

const gen_family gen_scattering_families[] = {
    {GEN_ALL, "mixed", mixed, 24, 6},
    {GEN_ALL, "types", gen_weighted_types, 27, 4},
    {GEN_ALL, "padding", padding, 18, 2},
    {GEN_ALL, "strides", strides, 25, 2},
    {GEN_TFLM, "channels", channels, 24, 0},
    {GEN_TFLM, "deep", gen_deep_sums, 3, 0},
    {GEN_TFLM, "large", large, 3, 0},
    {GEN_TFLM, "empty", empty, 5, 0},
    {GEN_TFLM, "combinations", gen_odd_combinations, 16, 0},
    {GEN_TFLM, "many-channels", gen_many_channels, 2, 0},
    {0},
};

const gen_family gen_pool_families[] = {
    {GEN_TFLM, "mixed", mixed, 20, 4},
    {GEN_TFLM, "channels", channels, 36, 0},
    {GEN_TFLM, "padding", padding, 24, 2},
    {GEN_TFLM, "strides", strides, 15, 0},
    {GEN_TFLM, "activations", pool_activations, 8, 2},
    {GEN_TFLM, "whole-images", whole_images, 21, 0},
    {GEN_TFLM, "large", large, 3, 0},
    {GEN_TFLM, "empty", empty, 5, 0},
    {GEN_TFLM, "combinations", gen_odd_combinations, 32, 0},
    {GEN_TFLM, "long-pairs", gen_long_pairs, 8, 0},
    {0},
};
