// leaky_relu: a rescale by one pair from 0 up, and by another below.
#include <float.h>

#include "drivers/derive.h"
#include "drivers/typed_layer.h"
#include "drivers/unary.h"

qx_status qx_derive_leaky_relu(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    qx_params *params = derivation->params;
    const float input = qx_scale_of(&call->inputs[0], 0);
    const float output = qx_scale_of(&call->outputs[0], 0);
    const bool negative = call->attrs->alpha < 0;
    const float alpha = negative ? -call->attrs->alpha : call->attrs->alpha;
    if (!(alpha <= FLT_MAX)) {
        return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "alpha", "must be finite");
    }
    const bool in_f32 = derivation->method->f32_ratios;
    const double above = in_f32 ? input / output : (double)input / output;
    const double below = in_f32 ? input * alpha / output : (double)input * alpha / output;
    if (above > FLT_MAX || below > FLT_MAX) {
        return qx_refuse_scale(call, "output", "has a scale that makes the multiplier overflow");
    }
    qx_derive_pair(derivation, above, &params->output_multiplier, &params->output_shift);
    qx_derive_pair(derivation, below, &params->alpha_multiplier, &params->alpha_shift);
    params->alpha_multiplier *= negative ? -1 : 1;
    return QX_OK;
}

static qx_pair alpha_magnitude(const qx_params *params)
{
    const uint32_t bits = (uint32_t)params->alpha_multiplier;
    return (qx_pair){(int32_t)(params->alpha_multiplier < 0 ? 0 - bits : bits),
                     params->alpha_shift};
}

static int32_t leaky_relu_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    const int32_t centred = code + params->input_offset;
    const qx_pair pair = centred >= 0 ? (qx_pair){params->output_multiplier, params->output_shift}
                                      : alpha_magnitude(params);
    // This is beyond every type's codes, and far from overflowing.
    const int32_t steps = qx_clamp_i32(qx_rescale_in(rescaling, centred, pair), -65536, 65536);
    return params->output_offset + (centred < 0 && params->alpha_multiplier < 0 ? -steps : steps);
}

static qx_layer_runner *prepare_leaky_relu(const qx_context *context, const qx_call *call,
                                           void *plan)
{
    (void)context;
    return qx_prepare_unary(call, plan, leaky_relu_step);
}

static bool leaky_relu_takes_params(const qx_call *call)
{
    const qx_pair alpha = alpha_magnitude(call->params);
    return qx_takes_output_pair(call) && qx_takes_pair(call, alpha.multiplier, alpha.shift);
}

const qx_layer_kind qx_leaky_relu_kind = {qx_unary_sizes, prepare_leaky_relu,
                                          leaky_relu_takes_params};

qx_status qx_leaky_relu_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_leaky_relu_layer());
}
