// broadcast_shape: the shape that two operands broadcast to.
#include "drivers/handler.h"

static qx_status run_broadcast_shape(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    qx_shape joined = {0};
    if (qx_broadcast_shape(&call->inputs[0].shape, &call->inputs[1].shape, &joined) != QX_OK) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "inputs",
                         "have shapes that don't broadcast");
    }
    for (size_t d = 0; d < joined.rank; d++) {
        ((int32_t *)call->outputs[0].data)[d] = (int32_t)joined.dims[d];
    }
    return QX_OK;
}

const qx_handler qx_broadcast_shape_handler = {.run = run_broadcast_shape};
