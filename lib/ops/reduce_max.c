// reduce_max: the largest element over some axes.
#include "drivers/reduce.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_reduce_max(const qx_derivation *derivation)
{
    return qx_derive_extreme(derivation);
}

const qx_layer_kind qx_reduce_max_kind = {qx_reduction_sizes, qx_prepare_extreme, NULL};

qx_status qx_reduce_max_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_reduce_max_layer());
}
