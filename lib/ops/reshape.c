// reshape: a copy, as the concatenation of one input.
#include "drivers/join.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_reshape(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

static qx_layer_runner *prepare_reshape(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    return qx_prepare_joining(call, plan, 0);
}

const qx_layer_kind qx_reshape_kind = {qx_joining_sizes, prepare_reshape, NULL};

qx_status qx_reshape_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_reshape_layer());
}
