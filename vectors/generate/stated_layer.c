// Turns a stated layer into a plan, and chooses its data.
#include "stated_layer.h"

size_t gen_channels_in_class(gen_builder *b, size_t index)
{
    static const size_t counts[GEN_CHANNEL_CLASSES][4] = {
        {16, 16, 16, 32}, {8, 8, 8, 24}, {4, 4, 12, 20}, {2, 6, 10, 18},
        {5, 7, 9, 17},    {3, 3, 3, 3},  {1, 1, 1, 1},
    };
    return counts[index][gen_below(&b->random, 4)];
}

static gen_types types_of(const gen_builder *b, gen_precision precision)
{
    const gen_precision nearest = qx_scales_in_f32(&b->call) ? GEN_I8 : GEN_I16;
    const gen_types types =
        gen_types_at((size_t)precision < gen_types_count(b) ? precision : nearest);
    return qx_type_in(types.input, gen_types_of(b->call.op)) ? types : gen_types_at(GEN_I8);
}

static void place_window(gen_builder *b, gen_plan *plan, const gen_layer *layer, size_t side)
{
    const size_t taps = layer->window.taps[side];
    const size_t stride = layer->window.stride[side];
    const uint32_t flag = side == 0 ? GEN_DILATED_DOWN : GEN_DILATED_ACROSS;
    const bool dilated = (layer->flags & flag) != 0 && qx_op_is_weighted(b->call.op);
    const size_t dilation = dilated && taps > 1 ? 2 : 1;
    const size_t reach = b->attrs.padding == QX_PADDING_VALID ? (taps - 1) * dilation : 0;
    const size_t length = layer->input[1 + side] > reach ? layer->input[1 + side] : reach + 1;
    b->attrs.stride[side] = (int32_t)stride;
    b->attrs.dilation[side] = (int32_t)dilation;
    plan->image[side] = length;
    plan->sizes[GEN_TAPS_DOWN + side] = taps;
    plan->sizes[GEN_HEIGHT + side] = (length - reach + stride - 1) / stride;
}

// In cases of odd number, ties would make all pixels alike, and hide a window in the wrong place.
static gen_style draw_style(gen_builder *b)
{
    if (gen_one_in(&b->random, 8)) {
        return GEN_EXTREMES;
    }
    return b->number % 2 == 0 && gen_one_in(&b->random, 2) ? GEN_TIES : GEN_SPREAD;
}

void gen_build_layer(gen_builder *b, gen_layer layer, const char *aim)
{
    const bool weighted = qx_op_is_weighted(b->call.op);
    gen_plan plan = {
        .sizes = {layer.input[0], 1, 1, 1, 1, layer.input[3], weighted ? layer.fan : 1},
        .budget = SIZE_MAX,
        .types = types_of(b, layer.precision),
        .one_scale = (layer.flags & GEN_ONE_SCALE) != 0,
        .null_bias = (layer.flags & GEN_NO_BIAS) != 0,
        .symmetric_input = (layer.flags & GEN_SYMMETRIC) != 0,
    };
    if (gen_has_window(b)) {
        b->attrs.padding = (layer.flags & GEN_SAME) != 0 ? QX_PADDING_SAME : QX_PADDING_VALID;
        place_window(b, &plan, &layer, 0);
        place_window(b, &plan, &layer, 1);
    } else {
        plan.sizes[GEN_BATCH] *= layer.input[1] * layer.input[2];
    }
    if ((layer.flags & GEN_FULL_SUMS) != 0) {
        const size_t depth = plan.sizes[GEN_TAPS_DOWN] * plan.sizes[GEN_TAPS_ACROSS] *
                             (gen_mixes_channels(b) ? layer.input[3] : 1);
        plan.style = GEN_PAIR_SUMS;
        // A product is up to 2^22, so the outputs are in range with no bias to take the sum back.
        plan.multiplier = plan.types.input == QX_I16 ? 0x1p-10 / (double)depth : 0;
    } else if ((layer.flags & GEN_UNCLAMPED) == 0) {
        plan.style = draw_style(b);
        b->attrs.activation = gen_draw_activation(b);
        plan.end_zero_points =
            plan.types.input == QX_I8 && !plan.null_bias && gen_one_in(&b->random, 3);
    }
    gen_build_explained(b, &plan, aim);
}
