// The hybrid fully_connected, with f32 rows and i8 weights, and its kernels.
#ifndef QX_LAYERS_HYBRID_H
#define QX_LAYERS_HYBRID_H

#include "layer.h"

#define QX_HYBRID_NAN_BITS 0x7fc00000U

qx_layer_sizes qx_hybrid_sizes(const qx_context *context, const qx_call *call);
qx_layer_runner *qx_prepare_hybrid(const qx_context *context, const qx_call *call, void *plan);

typedef struct qx_hybrid_channels {
    size_t count;
    const float *scales; // one for each
    const float *biases; // one for each; +0 if the layer has none
    float min;
    float max;
} qx_hybrid_channels;

// The largest magnitude among `count` values, of which there may be none. Infinities count, and
// NaNs don't.
typedef float qx_hybrid_peak_kernel(const float *values, size_t count);

// Replaces a row of i32 sums by bias + sum * (unit * scale) in f32, limited to min..max.
typedef void qx_hybrid_finish_kernel(const qx_hybrid_channels *channels, float unit, void *row);

qx_hybrid_peak_kernel qx_scalar_hybrid_peak;
qx_hybrid_finish_kernel qx_scalar_hybrid_finish;

#endif
