// The data of add, sub and mul.
#include <math.h>

#include "binary.h"

#define TIE_TRIES 24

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

void gen_fill_binary(gen_builder *b, gen_style style)
{
    if (qx_is_plain_arithmetic(&b->call)) {
        gen_fill_plain(b, style);
        return;
    }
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
