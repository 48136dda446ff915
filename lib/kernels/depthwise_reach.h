// Clips a window to the input, for the depthwise kernels that read it in place.
#ifndef QX_KERNELS_DEPTHWISE_REACH_H
#define QX_KERNELS_DEPTHWISE_REACH_H

#include "core/layers.h"

// The taps of one output position that lie inside the input, along one direction.
typedef struct qx_depthwise_reach {
    size_t first_tap;
    size_t position; // of that tap in the input
    size_t taps;
} qx_depthwise_reach;

static inline qx_depthwise_reach qx_depthwise_reach_of(const qx_slide *slide, size_t output)
{
    const int32_t start = (int32_t)output * slide->stride - slide->front;
    int32_t first = 0;
    int32_t end = slide->taps;
    while (first < end && start + first * slide->dilation < 0) {
        first++;
    }
    while (first < end && start + (end - 1) * slide->dilation >= slide->input) {
        end--;
    }
    const int32_t position = first < end ? start + first * slide->dilation : 0;
    return (qx_depthwise_reach){(size_t)first, (size_t)position, (size_t)(end - first)};
}

#endif
