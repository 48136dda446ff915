// reduce_prod: the product of i32 over some axes, modulo 2^32.
#include "drivers/reduce.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_reduce_prod(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

const qx_layer_kind qx_reduce_prod_kind = {qx_reduction_sizes, qx_prepare_total, NULL};

qx_status qx_reduce_prod_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                 const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_reduce_prod_layer());
}
