// prelu: y = finish(rescale(d, QM(sx / sy))) for d >= 0, and below that
// y = finish(rescale(d * (a - za), QM(sx * sa / sy))).
#include "layer.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 2));
    if (!ref_is_exact(e)) {
        qx_params *p = &e->params;
        const double input = ref_scale_of(&e->in[0], 0);
        const double output = ref_scale_of(&e->out[0], 0);
        ref_set_pair(e, e->steps->ratio(input, 1, output), &p->output_multiplier, &p->output_shift);
        ref_set_pair(e, e->steps->ratio(input, ref_scale_of(&e->in[1], 0), output),
                     &p->alpha_multiplier, &p->alpha_shift);
    }
    return QX_OK;
}

static double rescaled(const evaluation *e, size_t i)
{
    const int32_t d = ref_operand(e, 0, i);
    const int32_t slope = ref_operand(e, 1, i);
    ref_note(e, i, "minus zero point", d);
    if (ref_is_exact(e)) {
        return ref_in_output_steps(e, ref_real(e, 0, d) * (d < 0 ? ref_real(e, 1, slope) : 1));
    }
    if (d >= 0) {
        return ref_rescale(e, i, d, ref_output_pair(e));
    }
    const int32_t product = d * slope;
    ref_note(e, i, "product", product);
    return ref_rescale(e, i, product,
                       (ref_pair){e->params.alpha_multiplier, e->params.alpha_shift});
}

const ref_definition ref_prelu_definition = {.prepare = prepare, .rescaled = rescaled};
