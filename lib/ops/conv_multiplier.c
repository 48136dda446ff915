// conv_multiplier: a convolution's one real multiplier, from per-tensor scales.
#include "drivers/handler.h"
#include "drivers/multipliers.h"

qx_status qx_conv_multiplier(const qx_conv_tensors *conv, double *real)
{
    if (!qx_has_conv_tensors(conv) || real == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    return qx_derive_conv_multiplier(conv, real, NULL);
}

qx_status qx_conv_legacy_params(qx_profile profile, const qx_conv_tensors *conv,
                                int32_t *multiplier, int32_t *right_shift)
{
    double real = 0;
    QX_TRY(qx_conv_multiplier(conv, &real));
    QX_TRY(qx_quantize_multiplier(profile, real, multiplier, right_shift));
    *right_shift = -*right_shift;
    return QX_OK;
}

static qx_status run_conv_multiplier(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const qx_conv_tensors conv = qx_conv_tensors_of(call);
    return qx_derive_conv_multiplier(&conv, call->outputs[0].data, call->reason);
}

const qx_handler qx_conv_multiplier_handler = {.run = run_conv_multiplier};
