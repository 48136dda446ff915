// The params of the rectifiers, and their rescale.
#include "rectifier.h"

#include <float.h>

#include "activation.h"

qx_status ref_set_scale_ratio(evaluation *e)
{
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const double input = ref_scale_of(&e->in[0], 0);
    const double output = ref_scale_of(&e->out[0], 0);
    const double ratio =
        e->method->f32_ratios ? ref_fl32(input / output) : e->steps->ratio(input, 1, output);
    if (ratio > FLT_MAX) {
        return ref_refuse(e, QX_ERROR_SCALE, "output",
                          "has a scale that makes the multiplier overflow");
    }
    ref_set_pair(e, ratio, &e->params.output_multiplier, &e->params.output_shift);
    return QX_OK;
}

qx_status ref_set_bounds_in(evaluation *e, qx_activation activation, const qx_tensor *tensor)
{
    // They are those of a layer that has the activation fused.
    qx_attrs attrs = {.activation = activation};
    qx_call call = *e->call;
    call.attrs = &attrs;
    evaluation fused = *e;
    fused.call = &call;
    ref_range bounds = {0};
    QX_TRY(ref_activation_bounds(&fused, tensor, &bounds));
    e->params.activation_min = (int32_t)bounds.min;
    e->params.activation_max = (int32_t)bounds.max;
    return QX_OK;
}

qx_status ref_prepare_rectifier(evaluation *e, qx_activation activation)
{
    QX_TRY(ref_begin_params(e, 1));
    QX_TRY(ref_set_scale_ratio(e));
    return ref_set_bounds_in(e, activation, &e->out[0]);
}

double ref_to_output_steps(const evaluation *e, size_t i, int32_t steps)
{
    return ref_is_exact(e) ? ref_in_output_steps(e, ref_real(e, 0, steps))
                           : ref_rescale(e, i, steps, ref_output_pair(e));
}

double ref_rescaled_input(const evaluation *e, size_t i)
{
    return ref_to_output_steps(e, i,
                               (int32_t)ref_note(e, i, "minus zero point", ref_centred(e, i)));
}
