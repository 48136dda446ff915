// The layers whose table is worked out in f32. A build with QX_INTEGER_LAYERS refuses them.
#ifndef QX_DRIVERS_FLOAT_TABLE_H
#define QX_DRIVERS_FLOAT_TABLE_H

#include "core/unary.h"
#include "unary.h"

qx_status qx_derive_float_table(const qx_derivation *derivation);
bool qx_float_table_takes_params(const qx_call *call);

// For a qx_unary_step: `function` of a byte's real value, as a code that isn't clamped yet.
int32_t qx_float_table_code(const qx_params *params, int32_t code, float (*function)(float x));

// A kind's `sizes` and `prepare` for i16 codes, which lie on chords between 513 samples.
qx_layer_sizes qx_sampled_sizes(void);
qx_layer_runner *qx_prepare_sampled(const qx_call *call, void *plan, float (*function)(float x));

#endif
