// squeeze: a copy, as reshape is.
#include "drivers/join.h"
#include "drivers/move.h"

QX_DERIVES_NOTHING(squeeze)

const qx_layer_kind qx_squeeze_kind = {qx_joining_sizes, qx_prepare_keeping, NULL};

qx_status qx_squeeze_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_squeeze_layer());
}
