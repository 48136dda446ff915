// Inputs of pooling, mean and sum. Codes that are reduced together lie around one level, since the
// mean or the largest of unrelated codes is always much the same.
#include <math.h>

#include "layer_data.h"

// In the last style, a level is an end of the type and its codes keep close, for the largest sums.
static ref_range draw_level(gen_builder *b, ref_range levels, gen_style style)
{
    const qx_tensor *input = b->inputs;
    if (style == GEN_PAIR_SUMS) {
        const bool high = gen_one_in(&b->random, 2);
        return gen_codes_near(input, high ? qx_type_max(input->type) : qx_type_min(input->type), 3);
    }
    const int64_t level = gen_between(&b->random, levels.min, levels.max);
    return gen_codes_near(input, level, (double)(levels.max - levels.min) / 5);
}

// Changes one code by as much of `change` as it can take, and returns the rest.
static int64_t absorb(const qx_tensor *input, size_t element, int64_t change)
{
    const int64_t wanted = gen_code(input, element) + change;
    return wanted - gen_put(input, element, wanted);
}

static ref_range covered(const qx_slide *slide, size_t position, int32_t front)
{
    const int64_t first = (int64_t)position * slide->stride - front;
    return (ref_range){gen_limited(first, 0, slide->input - 1),
                       gen_limited(first + slide->taps - 1, 0, slide->input - 1)};
}

// Brings one window's sum to half a step. It starts at the last tap, which no earlier window has.
static void tie_window(gen_builder *b, const qx_window *window, size_t output)
{
    const size_t *in = b->inputs->shape.dims;
    const size_t *out = b->outputs->shape.dims;
    const size_t pixel = output / out[3];
    const ref_range rows =
        covered(&window->along[0], pixel / out[2] % out[1], b->call.params->padding_top);
    const ref_range columns =
        covered(&window->along[1], pixel % out[2], b->call.params->padding_left);
    const size_t width = (size_t)(columns.max - columns.min + 1);
    const size_t taps = width * (size_t)(rows.max - rows.min + 1);
    if (width == 0 || taps == 0 || in[3] == 0) {
        return;
    }
    const size_t corner =
        (pixel / out[2] / out[1] * in[1] + (size_t)rows.min) * in[2] + (size_t)columns.min;
    int64_t sum = 0;
    for (size_t k = 0; k < taps; k++) {
        sum +=
            gen_code(b->inputs, (corner + k / width * in[2] + k % width) * in[3] + output % in[3]);
    }
    const int64_t count = (int64_t)taps;
    const int64_t half = (count + gen_int(&b->random, 0, 1)) / 2;
    int64_t change = (sum < 0 ? -half : half) - sum % count;
    for (size_t k = taps; change != 0 && k-- > 0;) {
        change = absorb(b->inputs,
                        (corner + k / width * in[2] + k % width) * in[3] + output % in[3], change);
    }
}

void gen_fill_pool(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    const size_t count = qx_elements_of(input);
    const size_t channels = input->shape.dims[3];
    const ref_range bounds = {b->call.params->activation_min, b->call.params->activation_max};
    if (style == GEN_EXTREMES || count == 0) {
        gen_fill_in_style(b, input, bounds, style);
        return;
    }
    for (size_t c = 0; c < channels; c++) {
        const ref_range codes = draw_level(b, bounds, style);
        for (size_t i = c; i < count; i += channels) {
            gen_put(input, i, gen_between(&b->random, codes.min, codes.max));
        }
    }
    const qx_window window = qx_window_of(&b->call);
    const size_t outputs = qx_elements_of(b->outputs);
    for (size_t i = 0; style == GEN_TIES && qx_op_is(b->call.op, QX_AVERAGES) && i < outputs; i++) {
        tie_window(b, &window, i);
    }
}

size_t gen_result_of(const qx_shape *shape, uint32_t reduced, size_t element)
{
    size_t mean = 0;
    size_t stride = 1;
    for (size_t d = shape->rank; d-- > 0; element /= shape->dims[d]) {
        if ((reduced >> d & 1) == 0) {
            mean += element % shape->dims[d] * stride;
            stride *= shape->dims[d];
        }
    }
    return mean;
}

// Brings each sum to one of the two sides of the nearest tie.
static void tie_means(gen_builder *b, int64_t *sums, double real)
{
    const size_t means = qx_elements_of(b->outputs);
    for (size_t i = 0; i < means; i++) {
        const double tie = (floor((double)sums[i] * real) + 0.5) / real;
        const double target = gen_one_in(&b->random, 2) ? ceil(tie) : ceil(tie) - 1;
        sums[i] = fabs(target) < 0x1p31 ? (int64_t)target - sums[i] : 0;
    }
    const uint32_t reduced = qx_reduced_dims(&b->call);
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        int64_t *change = &sums[gen_result_of(&b->inputs->shape, reduced, i)];
        *change = absorb(b->inputs, i, *change);
    }
}

void gen_fill_mean(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    const qx_params *params = b->call.params;
    const double terms = qx_op_is(b->call.op, QX_AVERAGES) ? 1 : (double)qx_reduced_count(&b->call);
    const double ratio = gen_scale(input, 0) / gen_scale(b->outputs, 0) * terms;
    const double reach = (double)(qx_type_max(input->type) - qx_type_min(input->type)) / 2 / ratio;
    const ref_range levels = gen_codes_near(input, -params->input_offset, reach);
    if (style == GEN_EXTREMES) {
        gen_fill_in_style(b, input, levels, style);
        return;
    }
    const size_t means = qx_elements_of(b->outputs);
    ref_range *codes = arena_take(&b->memory, means, sizeof *codes);
    int64_t *sums = arena_take(&b->memory, means, sizeof *sums);
    for (size_t i = 0; i < means; i++) {
        codes[i] = draw_level(b, levels, style);
    }
    const uint32_t reduced = qx_reduced_dims(&b->call);
    for (size_t i = qx_elements_of(input); i-- > 0;) {
        const size_t mean = gen_result_of(&input->shape, reduced, i);
        sums[mean] += gen_put(input, i, gen_between(&b->random, codes[mean].min, codes[mean].max)) +
                      params->input_offset;
    }
    if (style == GEN_TIES) {
        tie_means(b, sums, ratio / (double)qx_reduced_count(&b->call));
    }
}
