// What relu, relu6, relu_n1_to_1 and abs share: a rescale from the input's scale to the output's.
#ifndef QX_DRIVERS_RECTIFIER_H
#define QX_DRIVERS_RECTIFIER_H

#include "unary.h"

// The output's pair, from the ratio of the scales.
qx_status qx_derive_scale_ratio(const qx_derivation *derivation);

// The bounds of an activation, in the codes of `tensor`.
qx_status qx_derive_bounds_in(const qx_derivation *derivation, qx_activation activation,
                              const qx_tensor *tensor);

// `value` times the output's pair, plus its offset. It may lie beyond the type.
static inline int32_t qx_to_output_code(const qx_params *params, qx_rescaling rescaling,
                                        int32_t value)
{
    const qx_pair pair = {params->output_multiplier, params->output_shift};
    return params->output_offset +
           qx_clamp_i32(qx_rescale_in(rescaling, value, pair), -65536, 65536);
}

// A kind's `prepare`: rescales each code, and holds it within the bounds.
qx_layer_runner *qx_prepare_rectifier(const qx_context *context, const qx_call *call, void *plan);

#endif
