// The driver of the layers whose output's rows are those of their inputs, side by side.
#ifndef QX_DRIVERS_JOIN_H
#define QX_DRIVERS_JOIN_H

#include "layer.h"

qx_layer_sizes qx_joining_sizes(const qx_context *context, const qx_call *call);

// A row is all that lies from `axis` on.
qx_layer_runner *qx_prepare_joining(const qx_call *call, void *memory, size_t axis);

#endif
