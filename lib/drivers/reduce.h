// The driver of a layer that sums over its `axes`, and rescales each sum by the output's pair.
#ifndef QX_DRIVERS_REDUCE_H
#define QX_DRIVERS_REDUCE_H

#include "layer.h"

qx_layer_sizes qx_reduction_sizes(const qx_context *context, const qx_call *call);
qx_layer_runner *qx_prepare_reduction(const qx_context *context, const qx_call *call, void *memory);

#endif
