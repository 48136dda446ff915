// Families of weighted and pooling layers that aim at their shapes, and the rest of pooling's.
#include "layer_families.h"

static void build(gen_builder *b, gen_plan *plan, const char *aim)
{
    if (b->call.op == QX_OP_AVERAGE_POOL2D && plan->style == GEN_SPREAD && b->number % 2 == 0) {
        plan->style = GEN_TIES;
    }
    gen_build_plan(b, plan);
    gen_explain(b, aim);
}

static bool mixes_channels(const gen_builder *b)
{
    return b->call.op == QX_OP_FULLY_CONNECTED || b->call.op == QX_OP_CONV2D;
}

static void set_window(gen_builder *b, gen_plan *plan, size_t taps, int32_t stride)
{
    for (size_t side = 0; b->call.op != QX_OP_FULLY_CONNECTED && side < 2; side++) {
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
    gen_pin(&plan, mixes_channels(b) ? GEN_FAN : GEN_INPUTS, gen_tile_size(b->number));
    if (!mixes_channels(b) && b->number < GEN_TILE_SIZES) {
        plan.sizes[GEN_FAN] = 1;
    }
    build(b, &plan, "output channels around the size of a tile");
}

static void depths(gen_builder *b)
{
    gen_plan plan = plan_in_rounds(b, GEN_TILE_SIZES);
    gen_pin(&plan, GEN_INPUTS, gen_tile_size(b->number));
    build(b, &plan, "input channels around the size of a vector");
}

static void rows(gen_builder *b)
{
    static const size_t counts[] = {7, 1, 2, 3, 4, 5, 6, 8, 9, 11, 12, 13, 15, 16, 17, 31, 33, 65};
    gen_plan plan = plan_in_rounds(b, QX_COUNT_OF(counts));
    const bool images = b->call.op != QX_OP_FULLY_CONNECTED;
    const gen_size size = images && b->number < QX_COUNT_OF(counts) ? GEN_WIDTH
                          : images && b->number % 2 == 0            ? GEN_HEIGHT
                                                                    : GEN_BATCH;
    gen_pin(&plan, size, GEN_TURN_OF(b, counts));
    build(b, &plan, "rows around the height of a tile");
}

static void multipliers(gen_builder *b)
{
    static const size_t fans[] = {3, 2, 4, 8, 5, 16, 7, 17, 32};
    static const size_t inputs[] = {5, 1, 2, 8, 3};
    gen_plan plan = gen_draw_plan(b);
    gen_pin(&plan, GEN_FAN, GEN_TURN_OF(b, fans));
    gen_pin(&plan, GEN_INPUTS, GEN_TURN_OF(b, inputs));
    build(b, &plan, "several output channels for each input channel");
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
        set_window(b, &plan, 4, 1);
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
    set_window(b, &plan, side, gen_int(&b->random, 1, 2));
    gen_pin(&plan, GEN_INPUTS, GEN_TURN_OF(b, widths));
    plan.sizes[GEN_FAN] = mixes_channels(b) ? 8 * (1 + gen_below(&b->random, 4)) : 1;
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
    const bool images = b->call.op != QX_OP_FULLY_CONNECTED;
    set_window(b, &plan, layer[3], layer[4]);
    gen_pin(&plan, GEN_BATCH, images ? layer[0] : (size_t)layer[0] * layer[1] * layer[2]);
    gen_pin(&plan, GEN_HEIGHT, images ? layer[1] : 1);
    gen_pin(&plan, GEN_WIDTH, images ? layer[2] : 1);
    gen_pin(&plan, GEN_INPUTS, mixes_channels(b) || layer[5] > layer[6] ? layer[5] : layer[6]);
    gen_pin(&plan, GEN_FAN, mixes_channels(b) ? layer[6] : 1);
    build(b, &plan, "sizes beyond a block, or an index of 8 or 16 bits");
}

static void empty(gen_builder *b)
{
    static const gen_size sizes[] = {GEN_BATCH, GEN_INPUTS, GEN_FAN, GEN_HEIGHT, GEN_WIDTH};
    gen_plan plan = gen_draw_plan(b);
    const gen_size size = sizes[gen_turn(b, b->call.op == QX_OP_FULLY_CONNECTED ? 3 : 5)];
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
    set_window(b, &plan, window[0], 1);
    gen_pin(&plan, GEN_TAPS_ACROSS, window[1]);
    gen_pin(&plan, GEN_HEIGHT, 1);
    gen_pin(&plan, GEN_WIDTH, 1 + b->number % 2);
    b->attrs.padding = QX_PADDING_VALID;
    plan.style = GEN_TURN_OF(b, styles);
    plan.budget = 4000;
    build(b, &plan, "a window as large as the image, with sums beyond 16 bits");
}

// Puts the averages of a window's four channels on both sides of the outermost ties.
static void tie_at_ends(const qx_tensor *input)
{
    const size_t taps = qx_elements_of(input) / 4;
    for (size_t i = 0; i < 4 * taps; i++) {
        const int64_t size = INT16_MAX - (i / 4 >= (taps - 1) / 2 + i % 4 / 2);
        gen_put(input, i, i % 2 == 0 ? size : -size);
    }
}

static void large_windows(gen_builder *b)
{
    static const size_t windows[][2] = {{91, 91}, {181, 181}, {89, 91}, {87, 93}, {64, 128}};
    const size_t *window = windows[b->number % QX_COUNT_OF(windows)];
    const bool beyond = window[0] * window[1] > 8192;
    gen_plan plan = gen_draw_plan(b);
    plan.types.input = QX_I16;
    plan.style = GEN_TIES;
    b->attrs.activation = QX_ACTIVATION_NONE;
    b->attrs.padding = QX_PADDING_VALID;
    set_window(b, &plan, window[0], 1);
    gen_pin(&plan, GEN_TAPS_ACROSS, window[1]);
    gen_pin(&plan, GEN_BATCH, 1);
    gen_pin(&plan, GEN_HEIGHT, 1);
    gen_pin(&plan, GEN_WIDTH, beyond ? 2 : 1);
    gen_pin(&plan, GEN_INPUTS, 4);
    build(b, &plan,
          beyond ? "sums beyond 2^28, at which a reciprocal no longer divides exactly"
                 : "sums just within 2^28 and beside ties, where a reciprocal's last bit decides");
    if (!beyond) {
        tie_at_ends(b->inputs);
    }
}

#define WEIGHTED(...) GEN_THREE_OPS(QX_OP_FULLY_CONNECTED, GEN_ALL, __VA_ARGS__)
#define CONVOLUTIONS(...) GEN_TWO_OPS(QX_OP_CONV2D, GEN_ALL, __VA_ARGS__)
#define POOLS(...) GEN_TWO_OPS(QX_OP_AVERAGE_POOL2D, GEN_TFLM, __VA_ARGS__)

const gen_family gen_window_families[] = {
    WEIGHTED("mixed", mixed, 40, 10),
    WEIGHTED("channels", channels, 45, 2),
    GEN_TWO_OPS(QX_OP_FULLY_CONNECTED, GEN_ALL, "depths", depths, 60, 2),
    WEIGHTED("rows", rows, 30, 1),
    {QX_OP_DEPTHWISE_CONV2D, GEN_ALL, "multipliers", multipliers, 36, 3},
    CONVOLUTIONS("padding", padding, 30, 3),
    CONVOLUTIONS("strides", strides, 25, 2),
    CONVOLUTIONS("dilations", dilations, 24, 2),
    CONVOLUTIONS("usual", usual, 42, 4),
    WEIGHTED("large", large, 8, 0),
    WEIGHTED("empty", empty, 5, 1),
    POOLS("mixed", mixed, 20, 4),
    POOLS("channels", channels, 36, 0),
    POOLS("padding", padding, 24, 2),
    POOLS("strides", strides, 15, 0),
    POOLS("activations", pool_activations, 8, 2),
    POOLS("whole-images", whole_images, 21, 0),
    POOLS("large", large, 3, 0),
    {QX_OP_AVERAGE_POOL2D, GEN_TFLM, "large-windows", large_windows, 5, 0},
    POOLS("empty", empty, 5, 0),
    {0},
};
