// Multipliers and bounds from scales, for callers inside the library, which want the reason of a
// refusal.
#ifndef QX_DRIVERS_MULTIPLIERS_H
#define QX_DRIVERS_MULTIPLIERS_H

#include <qexact/params.h>

#include "kernels/fixed_point.h"

// For a finite `real`.
qx_pair qx_pair_nearest(qx_rescaling rescaling, double real);

// The rescaling of an operation on pairs. QX_UNSUPPORTED if the profile has none.
qx_status qx_rescaling_in(qx_op op, qx_profile profile, qx_rescaling *rescaling);

static inline bool qx_has_conv_tensors(const qx_conv_tensors *conv)
{
    return conv != NULL && conv->input != NULL && conv->filter != NULL && conv->output != NULL;
}

// Of a call of conv_multiplier or conv_params.
static inline qx_conv_tensors qx_conv_tensors_of(const qx_call *call)
{
    const qx_tensor *in = call->inputs;
    return (qx_conv_tensors){.input = &in[0], .filter = &in[1], .bias = &in[2], .output = &in[3]};
}

qx_status qx_check_conv_encodings(const qx_conv_tensors *conv, qx_reason *reason);

qx_status qx_derive_conv_multiplier(const qx_conv_tensors *conv, double *real, qx_reason *reason);

// The range {min, max} of a per-tensor output whose structure is checked.
qx_status qx_derive_activation_range(qx_activation activation, const qx_tensor *output,
                                     int32_t range[2], qx_reason *reason);

#endif
