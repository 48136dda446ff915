// sub: the difference of two operands, which broadcast.
#include "drivers/binary.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_sub(const qx_derivation *derivation)
{
    return qx_derive_addition(derivation, derivation->method->f32_ratios);
}

static qx_layer_runner *prepare_sub(const qx_context *context, const qx_call *call, void *plan)
{
    return qx_prepare_binary(context, call, plan, QX_DIFFERENCE);
}

const qx_layer_kind qx_sub_kind = {qx_binary_sizes, prepare_sub, qx_sum_takes_params};

qx_status qx_sub_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                         const qx_tensor *second, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, first, second, NULL, output, qx_sub_layer());
}
