// abs: the distance from the zero point, rescaled.
#include "drivers/rectifier.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_abs(const qx_derivation *derivation)
{
    return qx_derive_scale_ratio(derivation);
}

static int32_t abs_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    const int32_t centred = code + params->input_offset;
    return qx_to_output_code(params, rescaling, centred < 0 ? -centred : centred);
}

static qx_layer_runner *prepare_abs(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    return qx_prepare_unary(call, plan, abs_step);
}

const qx_layer_kind qx_abs_kind = {qx_unary_sizes, prepare_abs, qx_takes_output_pair};

qx_status qx_abs_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                         const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_abs_layer());
}
