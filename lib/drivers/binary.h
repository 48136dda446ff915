// The driver of the element-wise layers of two operands, which broadcast.
#ifndef QX_DRIVERS_BINARY_H
#define QX_DRIVERS_BINARY_H

#include "kernels/elementwise.h"
#include "layer.h"

qx_layer_sizes qx_binary_sizes(const qx_context *context, const qx_call *call);
qx_layer_runner *qx_prepare_binary(const qx_context *context, const qx_call *call, void *memory,
                                   qx_combination combination);

// The params of a sum or difference, whose three real multipliers may first be rounded to f32.
qx_status qx_derive_addition(const qx_derivation *derivation, bool in_f32);
bool qx_sum_takes_params(const qx_call *call);

#endif
