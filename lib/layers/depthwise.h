// What a back end provides for depthwise_conv2d: the two steps of a layer kind that follow `check`.
#ifndef QX_LAYERS_DEPTHWISE_H
#define QX_LAYERS_DEPTHWISE_H

#include "layer.h"

typedef qx_layer_sizes qx_depthwise_sizer(const qx_context *context, const qx_call *call);
typedef qx_layer_runner *qx_depthwise_preparer(const qx_context *context, const qx_call *call,
                                               void *plan);

qx_depthwise_sizer qx_scalar_depthwise_sizes;
qx_depthwise_preparer qx_scalar_depthwise_prepare;

#endif
