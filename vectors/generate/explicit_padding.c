// Windows whose padding is given side by side, as ONNX, PyTorch and hardware give it.
#include "layer_families.h"

// A pool's stays below its window, so that every window holds an input.
static int32_t draw_padding(gen_builder *b, int32_t span)
{
    const bool beyond = qx_op_is_weighted(b->call.op) && gen_one_in(&b->random, 4);
    return gen_int(&b->random, 0, beyond ? span + 1 : span - 1);
}

static void pad_side(gen_builder *b, gen_plan *plan, size_t side)
{
    const int32_t taps = (int32_t)plan->sizes[GEN_TAPS_DOWN + side];
    const int32_t span = (taps - 1) * b->attrs.dilation[side] + 1;
    int32_t *paddings = &b->attrs.paddings.values[2 * side];
    if (b->number % 4 == 0) { // the same on both sides, whatever the stride
        paddings[0] = paddings[1] = span / 2;
    } else if (b->number % 4 == 1) { // causal
        paddings[0] = span - 1;
        paddings[1] = 0;
    } else {
        paddings[0] = draw_padding(b, span);
        paddings[1] = draw_padding(b, span);
    }
    const int32_t least = span - paddings[0] - paddings[1];
    const int32_t input = (least > 1 ? least : 1) + gen_int(&b->random, 0, 7);
    const int32_t output = (input - least) / b->attrs.stride[side] + 1;
    plan->image[side] = (size_t)input;
    plan->sizes[GEN_HEIGHT + side] = (size_t)output;
}

static void explicit_padding(gen_builder *b)
{
    gen_plan plan = gen_draw_plan(b);
    plan.budget = SIZE_MAX;
    plan.sizes[GEN_BATCH] = 1 + b->number % 5 / 4;
    plan.sizes[GEN_FAN] = plan.sizes[GEN_FAN] > 6 ? 6 : plan.sizes[GEN_FAN];
    if (b->number % 3 == 0) { // the filter that has the most paths of its own
        plan.sizes[GEN_TAPS_DOWN] = plan.sizes[GEN_TAPS_ACROSS] = 3;
        plan.sizes[GEN_INPUTS] = 16;
        b->attrs.dilation[0] = b->attrs.dilation[1] = 1;
        b->attrs.stride[0] = b->attrs.stride[1] = gen_int(&b->random, 1, 2);
    }
    b->attrs.padding = QX_PADDING_EXPLICIT;
    b->attrs.paddings.count = 4;
    pad_side(b, &plan, 0);
    pad_side(b, &plan, 1);
    gen_build_explained(b, &plan, "padding that is given for each side");
}

const gen_family gen_explicit_padding_families[] = {
    {GEN_ALL, "explicit-padding", explicit_padding, 24, 2},
    {0},
};
