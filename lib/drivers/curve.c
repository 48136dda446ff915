// The params of softmax, logistic and tanh, and the cutoff around their fixed-point functions.
#include "derive.h"
#include "exponential.h"
#include "typed_layer.h"

qx_status qx_check_unit_output(const qx_derivation *derivation, int32_t zero_point)
{
    const qx_call *call = derivation->call;
    if (qx_scale_of(&call->outputs[0], 0) != (zero_point == 0 ? 1.0F / 128 : 1.0F / 256)) {
        return qx_refuse_scale(call, "output", "must have scale 1/256, or 1/128 for tanh");
    }
    if (derivation->params->output_offset != zero_point) {
        return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "output",
                         "must have zero point -128, or 0 for tanh");
    }
    return QX_OK;
}

static int32_t largest_cutoff(int32_t shift, int32_t reach)
{
    return shift < 0 ? INT32_MAX : shift > 31 ? 0 : reach >> shift;
}

void qx_derive_cutoff(const qx_derivation *derivation, double real, int32_t reach)
{
    qx_params *params = derivation->params;
    qx_derive_pair(derivation, real, &params->input_multiplier, &params->input_shift);
    params->cutoff = largest_cutoff(params->input_shift, reach);
}

bool qx_takes_cutoff(const qx_call *call, int32_t reach)
{
    const qx_params *params = call->params;
    const int32_t shift = params->input_shift;
    return params->cutoff >= 0 && (shift == 0 || params->cutoff <= largest_cutoff(shift, reach)) &&
           qx_takes_pair(call, params->input_multiplier, shift);
}

qx_status qx_derive_curve(const qx_derivation *derivation, int32_t zero_point)
{
    QX_TRY(qx_check_unit_output(derivation, zero_point));
    qx_derive_cutoff(derivation, qx_scale_of(&derivation->call->inputs[0], 0) * 0x1p27,
                     QX_CURVE_REACH);
    return QX_OK;
}

bool qx_curve_takes_params(const qx_call *call)
{
    return qx_takes_cutoff(call, QX_CURVE_REACH);
}

int32_t qx_curve_step(const qx_params *params, qx_rescaling rescaling, int32_t code,
                      int32_t (*curve)(int32_t value))
{
    const int32_t distance = code + params->input_offset;
    if (distance <= -params->cutoff) {
        return INT8_MIN;
    }
    if (distance >= params->cutoff) {
        return INT8_MAX;
    }
    return curve(qx_rescale_in(rescaling, distance,
                               (qx_pair){params->input_multiplier, params->input_shift}));
}
