// add: the sum of two operands, which broadcast.
#include "drivers/binary.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_add(const qx_derivation *derivation)
{
    return qx_derive_addition(derivation, false);
}

static qx_layer_runner *prepare_add(const qx_context *context, const qx_call *call, void *plan)
{
    return qx_prepare_binary(context, call, plan, QX_SUM);
}

const qx_layer_kind qx_add_kind = {qx_binary_sizes, prepare_add, qx_sum_takes_params};

qx_status qx_add_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                         const qx_tensor *second, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, first, second, NULL, output, qx_add_layer());
}
