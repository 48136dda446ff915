// The fully_connected kind: a matrix product, with float rows quantized first.
#include "hybrid.h"
#include "matrix.h"

static qx_layer_sizes fully_connected_sizes(const qx_context *context, const qx_call *call)
{
    if (call->inputs[0].type != QX_F32) {
        return qx_matrix_sizes(context, call);
    }
    return QX_FLOAT_LAYERS ? qx_hybrid_sizes(context, call) : (qx_layer_sizes){0};
}

static qx_layer_runner *prepare_fully_connected(const qx_context *context, const qx_call *call,
                                                void *plan)
{
    return QX_FLOAT_LAYERS && call->inputs[0].type == QX_F32
               ? qx_prepare_hybrid(context, call, plan)
               : qx_prepare_matrix(context, call, plan);
}

const qx_layer_kind qx_fully_connected_kind = {qx_check_weighted, fully_connected_sizes,
                                               prepare_fully_connected};
