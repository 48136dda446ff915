// A convolution's multipliers, for callers inside the library, which want the reason of a refusal.
#ifndef QX_PARAMS_CONV_H
#define QX_PARAMS_CONV_H

#include <qexact/params.h>

qx_status qx_derive_conv_multiplier(const qx_conv_tensors *conv, double *real, qx_reason *reason);

qx_status qx_derive_conv_params(qx_profile profile, const qx_conv_tensors *conv,
                                qx_activation activation, size_t channels, int32_t *multipliers,
                                int32_t *shifts, int32_t range[2], qx_reason *reason);

// The range {min, max} of a per-tensor output whose structure is checked.
qx_status qx_derive_activation_range(qx_activation activation, const qx_tensor *output,
                                     int32_t range[2], qx_reason *reason);

#endif
