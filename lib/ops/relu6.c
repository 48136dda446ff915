// relu6: a rescale, held within 0 and 6.
#include "core/unary.h"
#include "drivers/derive.h"
#include "drivers/rectifier.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_relu6(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    qx_params *params = derivation->params;
    if (qx_relu6_rescales(call)) {
        QX_TRY(qx_derive_scale_ratio(derivation));
        return qx_derive_bounds_in(derivation, QX_ACTIVATION_RELU6, &call->outputs[0]);
    }
    params->output_offset = -params->input_offset;
    qx_derive_pair(derivation, 1, &params->output_multiplier, &params->output_shift);
    return qx_derive_bounds_in(derivation, QX_ACTIVATION_RELU6, &call->inputs[0]);
}

const qx_layer_kind qx_relu6_kind = {qx_unary_sizes, qx_prepare_rectifier, qx_takes_output_pair};

qx_status qx_relu6_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                           const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_relu6_layer());
}
