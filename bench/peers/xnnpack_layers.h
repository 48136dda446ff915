// XNNPACK's i8 layers. A fully connected one goes as a 1x1 convolution, which takes a scale for
// each channel.
#ifndef BENCH_PEERS_XNNPACK_LAYERS_H
#define BENCH_PEERS_XNNPACK_LAYERS_H

#include <qexact/call.h>
#include <xnnpack.h>

enum xnn_status create_xnnpack_weighted(const qx_call *call, xnn_operator_t *operation);
enum xnn_status bind_xnnpack_weighted(xnn_operator_t operation, const qx_call *call);

enum xnn_status create_xnnpack_add(const qx_call *call, xnn_operator_t *operation);
enum xnn_status bind_xnnpack_add(xnn_operator_t operation, const qx_call *call);

#endif
