// The kernels of the hybrid fully_connected, which has f32 rows and i8 weights.
#ifndef QX_KERNELS_HYBRID_H
#define QX_KERNELS_HYBRID_H

#include "job.h"

#define QX_HYBRID_NAN_BITS 0x7fc00000U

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

typedef struct qx_hybrid_kernels {
    qx_hybrid_peak_kernel *hybrid_peak;
    qx_hybrid_finish_kernel *hybrid_finish;
} qx_hybrid_kernels;

qx_hybrid_peak_kernel qx_scalar_hybrid_peak;
qx_hybrid_finish_kernel qx_scalar_hybrid_finish;

#endif
