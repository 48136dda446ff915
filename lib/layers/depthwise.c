// depthwise_conv2d goes to the context's back end.
#include "depthwise.h"

#include "backend.h"

static qx_layer_sizes depthwise_sizes(const qx_context *context, const qx_call *call)
{
    return QX_KERNEL(context, depthwise_sizes)(context, call);
}

static qx_layer_runner *prepare_depthwise(const qx_context *context, const qx_call *call,
                                          void *plan)
{
    return QX_KERNEL(context, depthwise_prepare)(context, call, plan);
}

const qx_layer_kind qx_depthwise_conv2d_kind = {qx_check_weighted, depthwise_sizes,
                                                prepare_depthwise};
