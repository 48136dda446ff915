// expand_dims: a copy, as reshape is.
#include "drivers/join.h"
#include "drivers/move.h"

QX_DERIVES_NOTHING(expand_dims)

const qx_layer_kind qx_expand_dims_kind = {qx_joining_sizes, qx_prepare_keeping, NULL};

qx_status qx_expand_dims_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                 const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_expand_dims_layer());
}
