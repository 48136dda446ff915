// quantize_multiplier: a real multiplier as a pair.
#include "drivers/handler.h"
#include "drivers/multipliers.h"

qx_status qx_quantize_multiplier(qx_profile profile, double real, int32_t *multiplier,
                                 int32_t *shift)
{
    if (multiplier == NULL || shift == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    qx_rescaling rescaling = QX_ROUND_TWICE;
    QX_TRY(qx_rescaling_in(QX_OP_QUANTIZE_MULTIPLIER, profile, &rescaling));
    if ((qx_bits_of_f64(real) >> 52 & 0x7ff) == 0x7ff) { // infinite or NaN
        return QX_ERROR_SCALE;
    }
    const qx_pair pair = qx_pair_nearest(rescaling, real);
    *multiplier = pair.multiplier;
    *shift = pair.shift;
    return QX_OK;
}

static qx_status run_quantize_multiplier(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const double *reals = call->inputs[0].data;
    const size_t count = qx_elements_of(&call->inputs[0]);
    // A refusal writes nothing, so every element is tried before any is stored.
    for (size_t i = 0; i < count; i++) {
        int32_t unused = 0;
        if (qx_quantize_multiplier(call->profile, reals[i], &unused, &unused) != QX_OK) {
            return qx_refuse(call->reason, QX_ERROR_SCALE, "input",
                             "holds a multiplier that isn't finite");
        }
    }
    int32_t *multipliers = call->outputs[0].data;
    int32_t *shifts = call->outputs[1].data;
    for (size_t i = 0; i < count; i++) {
        QX_TRY(qx_quantize_multiplier(call->profile, reals[i], &multipliers[i], &shifts[i]));
    }
    return QX_OK;
}

const qx_handler qx_quantize_multiplier_handler = {.run = run_quantize_multiplier};
