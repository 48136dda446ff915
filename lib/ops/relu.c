// relu: a rescale, held from 0 up.
#include "drivers/rectifier.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_relu(const qx_derivation *derivation)
{
    QX_TRY(qx_derive_scale_ratio(derivation));
    return qx_derive_bounds_in(derivation, QX_ACTIVATION_RELU, &derivation->call->outputs[0]);
}

const qx_layer_kind qx_relu_kind = {qx_unary_sizes, qx_prepare_rectifier, qx_takes_output_pair};

qx_status qx_relu_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                          const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_relu_layer());
}
