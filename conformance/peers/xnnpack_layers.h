// XNNPACK's weighted layers, for its port.
#ifndef PEERS_XNNPACK_LAYERS_H
#define PEERS_XNNPACK_LAYERS_H

#include <xnnpack.h>

#include "qexact/call.h"

// Each creates the operator, and binds it to `input` and the call's output. The call has params.
enum xnn_status build_convolution(const qx_call *call, const void *input,
                                  xnn_operator_t *operation);
enum xnn_status build_fully_connected(const qx_call *call, const void *input,
                                      xnn_operator_t *operation);

#endif
