// The steps from a layer's scales to its params that operations share.
#ifndef QX_DRIVERS_DERIVE_H
#define QX_DRIVERS_DERIVE_H

#include "layer.h"

// Refuses a wrong scale or zero point of a checked call, and fills *params from the right ones.
// `lists` has room for qx_param_list_words, or is NULL to only check.
QX_COLD qx_status qx_derive_checked_params(const qx_call *call, qx_params *params, int32_t *lists);

// Checks the scales and zero points of all tensors but the constant ones.
QX_COLD qx_status qx_derive_offsets_and_bounds(const qx_derivation *derivation);

// One scale serves every channel.
static inline float qx_scale_of(const qx_tensor *tensor, size_t channel)
{
    return tensor->quantization.scales[tensor->quantization.count == 1 ? 0 : channel];
}

static inline qx_status qx_refuse_scale(const qx_call *call, const char *subject, const char *cause)
{
    return qx_refuse(call->reason, QX_ERROR_SCALE, subject, cause);
}

// The pair nearest to a finite `real`.
void qx_derive_pair(const qx_derivation *derivation, double real, int32_t *multiplier,
                    int32_t *shift);

#endif
