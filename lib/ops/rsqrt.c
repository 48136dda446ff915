// rsqrt: the inverse root of a code, with 20 fraction bits, and a rescale.
#include <float.h>

#include "drivers/derive.h"
#include "drivers/inverse_root.h"
#include "drivers/real_functions.h"
#include "drivers/rectifier.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_rsqrt(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    const float input = qx_scale_of(&call->inputs[0], 0);
    const float output = qx_scale_of(&call->outputs[0], 0);
    const double divisor =
        derivation->method->f32_ratios ? qx_sqrtf(input) * output : qx_sqrt(input) * output;
    if (divisor < FLT_MIN) {
        return qx_refuse_scale(call, "output", "has a scale that makes the multiplier overflow");
    }
    qx_derive_pair(derivation, 0x1p-20 / divisor, &derivation->params->output_multiplier,
                   &derivation->params->output_shift);
    return QX_OK;
}

static int32_t rsqrt_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    const int32_t centred = code + params->input_offset;
    if (centred <= 0) {
        return INT16_MAX;
    }
    const qx_pair root = qx_inverse_root(centred);
    const int32_t inverse =
        qx_rescale_in(rescaling, 1, (qx_pair){root.multiplier, root.shift + 20});
    return qx_to_output_code(params, rescaling, inverse);
}

static qx_layer_runner *prepare_rsqrt(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    return qx_prepare_unary(call, plan, rsqrt_step);
}

const qx_layer_kind qx_rsqrt_kind = {qx_unary_sizes, prepare_rsqrt, qx_takes_output_pair};

qx_status qx_rsqrt_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                           const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_rsqrt_layer());
}
