// arg_max: the index of the first largest element along an axis.
#include "drivers/reduce.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_arg_max(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

const qx_layer_kind qx_arg_max_kind = {qx_reduction_sizes, qx_prepare_extreme, NULL};

qx_status qx_arg_max_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_arg_max_layer());
}
