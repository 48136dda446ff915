// squared_difference: y = finish(rescale((v1 - v2)^2)), with each operand at a common scale.
#include <math.h>

#include "layer.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 2));
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    qx_params *p = &e->params;
    p->left_shift = e->out[0].type == QX_I16 ? 0 : 7;
    const double first = ref_scale_of(&e->in[0], 0);
    const double second = ref_scale_of(&e->in[1], 0);
    const double common = 2 * fmax(first, second);
    const double raised = ldexp(ref_scale_of(&e->out[0], 0), 2 * (int)p->left_shift);
    ref_set_pair(e, e->steps->ratio(first, 1, common), &p->input_multiplier, &p->input_shift);
    ref_set_pair(e, e->steps->ratio(second, 1, common), &p->input2_multiplier, &p->input2_shift);
    ref_set_pair(e, e->steps->ratio(common, common, raised), &p->output_multiplier,
                 &p->output_shift);
    return QX_OK;
}

static double rescaled(const evaluation *e, size_t i)
{
    const int32_t first = ref_operand(e, 0, i);
    const int32_t second = ref_operand(e, 1, i);
    if (ref_is_exact(e)) {
        const double real = ref_real(e, 0, first) - ref_real(e, 1, second);
        return ref_in_output_steps(e, real * real);
    }
    const int64_t unit = INT64_C(1) << e->params.left_shift;
    const ref_pair second_pair = {e->params.input2_multiplier, e->params.input2_shift};
    const int32_t a = ref_rescale_operand(e, first * unit, ref_input_pair(e));
    const int32_t b = ref_rescale_operand(e, second * unit, second_pair);
    ref_note(e, i, "first rescaled", a);
    ref_note(e, i, "second rescaled", b);
    const int64_t difference = ref_sat32((int64_t)a - b);
    const int64_t square = difference * difference;
    ref_note(e, i, "square", (double)square);
    ref_rule(e, square > INT32_MAX, "a square saturates");
    return ref_rescale(e, i, ref_sat32(square), ref_output_pair(e));
}

const ref_definition ref_squared_difference_definition = {.prepare = prepare, .rescaled = rescaled};
