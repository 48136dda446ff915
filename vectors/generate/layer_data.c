// Chooses how a layer's inputs are filled, and fills those of the layers without windows or sums.
#include "layer_data.h"

#include <math.h>

#define TIE_TRIES 24

ref_range gen_codes_near(const qx_tensor *tensor, int64_t middle, double reach)
{
    const int64_t min = qx_type_min(tensor->type);
    const int64_t max = qx_type_max(tensor->type);
    const int64_t steps = (int64_t)fmin(fmax(reach, 1), 0x1p40);
    return (ref_range){gen_limited(middle - steps, min, max),
                       gen_limited(middle + steps, min, max)};
}

void gen_fill_in_style(gen_builder *b, const qx_tensor *tensor, ref_range codes, gen_style style)
{
    const int64_t min = qx_type_min(tensor->type);
    const int64_t max = qx_type_max(tensor->type);
    const int64_t ends[] = {min, max, min, max, min + 1, max - 1, (codes.min + codes.max) / 2};
    const size_t count = qx_elements_of(tensor);
    int64_t code = min;
    for (size_t i = 0; i < count; i++) {
        if (style == GEN_PAIR_SUMS) {
            code = i % 4 == 0 ? ends[gen_below(&b->random, 2)] : code;
        } else if (style == GEN_EXTREMES && !gen_one_in(&b->random, 4)) {
            code = ends[gen_below(&b->random, QX_COUNT_OF(ends))];
        } else {
            code = gen_between(&b->random, codes.min, codes.max);
        }
        qx_store_element(tensor->type, tensor->data, i, code);
    }
}

// How far the real result of two operands' codes is from a tie.
static double distance_from_tie(const gen_builder *b, const int64_t codes[2])
{
    const double first =
        (double)(codes[0] + b->call.params->input_offset) * gen_scale(b->inputs, 0);
    const double second =
        (double)(codes[1] + b->call.params->input2_offset) * gen_scale(&b->inputs[1], 0);
    const double real = b->call.op == QX_OP_MUL   ? first * second
                        : b->call.op == QX_OP_ADD ? first + second
                                                  : first - second;
    const double steps = real / gen_scale(b->outputs, 0);
    return fabs(steps - floor(steps) - 0.5);
}

// Redraws the larger operand. Its partner is right unless an inner dimension is broadcast.
static void approach_ties(gen_builder *b, const ref_range codes[2])
{
    const size_t large = qx_elements_of(&b->inputs[1]) > qx_elements_of(&b->inputs[0]) ? 1 : 0;
    const size_t count = qx_elements_of(&b->inputs[large]);
    const size_t partners = qx_elements_of(&b->inputs[1 - large]);
    for (size_t i = 0; partners != 0 && i < count; i++) {
        int64_t pair[2] = {0};
        pair[1 - large] = gen_code(&b->inputs[1 - large], i % partners);
        double best = 1;
        for (int attempt = 0; attempt < TIE_TRIES && best > 0; attempt++) {
            pair[large] = gen_between(&b->random, codes[large].min, codes[large].max);
            const double distance = distance_from_tie(b, pair);
            if (distance < best) {
                best = distance;
                gen_put(&b->inputs[large], i, pair[large]);
            }
        }
    }
}

static void fill_binary(gen_builder *b, gen_style style)
{
    const qx_params *params = b->call.params;
    const double room =
        (params->activation_max - params->activation_min + 1) * gen_scale(b->outputs, 0);
    ref_range codes[2];
    for (size_t i = 0; i < 2; i++) {
        const qx_tensor *operand = &b->inputs[i];
        const double reach =
            b->call.op == QX_OP_MUL
                ? sqrt(room / (gen_scale(&b->inputs[0], 0) * gen_scale(&b->inputs[1], 0)))
                : room / 2 / gen_scale(operand, 0);
        codes[i] = gen_codes_near(operand, qx_zero_point_of(operand, 0), reach);
        gen_fill_in_style(b, operand, codes[i], style);
    }
    if (style == GEN_TIES) {
        approach_ties(b, codes);
    }
}

// Each row has a largest code of its own, and a few codes near enough to share the sum with it.
static void fill_softmax(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    const size_t length = input->shape.dims[input->shape.rank - 1];
    const size_t count = qx_elements_of(input);
    const int64_t near = (int64_t)fmin(4 / (gen_scale(input, 0) * b->attrs.beta) + 1, 255);
    const int64_t cutoff = gen_limited(b->call.params->cutoff, 0, 255);
    for (size_t first = 0; first < count; first += length) {
        const int64_t needed = style == GEN_TIES ? cutoff + 2 : near;
        const int64_t top = gen_between(&b->random, gen_limited(needed - 128, -128, 127), 127);
        for (size_t i = first; i < first + length; i++) {
            const bool shares = gen_below(&b->random, length) < 8 && !gen_one_in(&b->random, 4);
            const int64_t distance = shares ? gen_between(&b->random, 0, near)
                                     : style == GEN_TIES
                                         ? cutoff + gen_int(&b->random, -2, 2)
                                         : gen_between(&b->random, near, top + 128 + near);
            gen_put(input, i, top - gen_limited(distance, 0, 255));
        }
        gen_put(input, first + gen_below(&b->random, length), top);
    }
}

static void fill_plainly(gen_builder *b, gen_style style)
{
    const bool curve = b->call.op == QX_OP_LOGISTIC || b->call.op == QX_OP_TANH;
    for (size_t i = 0; i < b->call.input_count; i++) {
        const qx_tensor *input = &b->inputs[i];
        const ref_range codes =
            curve ? gen_codes_near(input, qx_zero_point_of(input, 0), 4 / gen_scale(input, 0))
                  : ref_range_of(input->type, false);
        gen_fill_in_style(b, input, codes, style);
    }
}

void gen_fill_layer(gen_builder *b, gen_style style)
{
    const qx_op op = b->call.op;
    attach_params(&b->call, &b->memory);
    const bool derived = b->call.params != NULL;
    if (qx_op_is_weighted(op) && (derived || b->inputs->type == QX_F32)) {
        gen_fill_weighted(b, style);
    } else if (derived && (op == QX_OP_ADD || op == QX_OP_SUB || op == QX_OP_MUL)) {
        fill_binary(b, style);
    } else if (derived && (op == QX_OP_AVERAGE_POOL2D || op == QX_OP_MAX_POOL2D)) {
        gen_fill_pool(b, style);
    } else if (derived && op == QX_OP_MEAN) {
        gen_fill_mean(b, style);
    } else if (derived && op == QX_OP_SOFTMAX && style <= GEN_TIES) {
        fill_softmax(b, style);
    } else {
        fill_plainly(b, style);
    }
}
