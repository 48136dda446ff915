// relu_n1_to_1: a rescale, held within -1 and 1.
#include "drivers/rectifier.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_relu_n1_to_1(const qx_derivation *derivation)
{
    QX_TRY(qx_derive_scale_ratio(derivation));
    return qx_derive_bounds_in(derivation, QX_ACTIVATION_RELU_N1_TO_1,
                               &derivation->call->outputs[0]);
}

const qx_layer_kind qx_relu_n1_to_1_kind = {qx_unary_sizes, qx_prepare_rectifier,
                                            qx_takes_output_pair};

qx_status qx_relu_n1_to_1_prepare(const qx_context *context, qx_layer *layer,
                                  const qx_tensor *input, const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_relu_n1_to_1_layer());
}
