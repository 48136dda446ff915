// The layers that gemmlowp computes, for its port. Each takes a call that has params.
#ifndef PEERS_GEMMLOWP_LAYERS_H
#define PEERS_GEMMLOWP_LAYERS_H

#include <cstdint>

#include "qexact/call.h"

// For a shift in -31..30.
int32_t rescale(int32_t accumulator, int32_t multiplier, int32_t shift);

qx_status run_fully_connected(const qx_call &call); // u8
qx_status run_softmax(const qx_call &call);
qx_status run_logistic_or_tanh(const qx_call &call);

#endif
