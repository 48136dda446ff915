// The params and the step of the rectifiers.
#include "rectifier.h"

#include <float.h>

#include "derive.h"
#include "multipliers.h"

qx_status qx_derive_scale_ratio(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    const float input = qx_scale_of(&call->inputs[0], 0);
    const float output = qx_scale_of(&call->outputs[0], 0);
    const double ratio = derivation->method->f32_ratios ? input / output : (double)input / output;
    if (ratio > FLT_MAX) {
        return qx_refuse_scale(call, "output", "has a scale that makes the multiplier overflow");
    }
    qx_derive_pair(derivation, ratio, &derivation->params->output_multiplier,
                   &derivation->params->output_shift);
    return QX_OK;
}

qx_status qx_derive_bounds_in(const qx_derivation *derivation, qx_activation activation,
                              const qx_tensor *tensor)
{
    int32_t range[2] = {0};
    QX_TRY(qx_derive_activation_range(activation, tensor, range, derivation->call->reason));
    derivation->params->activation_min = range[0];
    derivation->params->activation_max = range[1];
    return QX_OK;
}

static int32_t rectifier_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    return qx_clamp_i32(qx_to_output_code(params, rescaling, code + params->input_offset),
                        params->activation_min, params->activation_max);
}

qx_layer_runner *qx_prepare_rectifier(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    return qx_prepare_unary(call, plan, rectifier_step);
}
