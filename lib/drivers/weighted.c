// Resolves a weighted layer's method into a rule for its kernels, and checks its params.
#include "weighted.h"

#include "encoding.h"
#include "typed_layer.h"

qx_weighted qx_weighted_of(const qx_call *call)
{
    qx_weighted layer = {.shape = qx_weighted_shape_of(call),
                         .input = &call->inputs[0],
                         .filter = &call->inputs[1],
                         .bias = qx_bias_of(call),
                         .output = &call->outputs[0],
                         .params = call->params};
    if (layer.output->type == QX_I32) {
        layer.rule = QX_FINISH_RAW;
    } else if (qx_scales_in_f32(call)) {
        layer.rule = QX_FINISH_F32;
    } else if (layer.shape.wide) {
        layer.rule = QX_FINISH_WIDE;
    } else {
        layer.rule = qx_rescaling_of(call) == QX_ROUND_ONCE ? QX_FINISH_ONCE : QX_FINISH_TWICE;
    }
    return layer;
}

qx_status qx_check_filter_encodings(const qx_call *call)
{
    const qx_tensor *filter = &call->inputs[1];
    QX_TRY(qx_check_encodings_of(filter, "filter", call->reason));
    for (size_t c = 0; !qx_filter_has_offset(call) && c < filter->quantization.count; c++) {
        if (qx_zero_point_of(filter, c) != 0) {
            return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "filter",
                             "is signed, so its zero points must be 0");
        }
    }
    return QX_OK;
}

bool qx_weighted_takes_params(const qx_call *call)
{
    const qx_params *params = call->params;
    const qx_weighted layer = qx_weighted_of(call);
    if (layer.rule == QX_FINISH_RAW) {
        return true;
    }
    bool fit = params->channels == layer.shape.channels;
    for (size_t c = 0; fit && c < params->channels; c++) {
        if (layer.rule == QX_FINISH_F32) {
            fit = params->f32_multipliers != NULL &&
                  (uint32_t)params->f32_multipliers[c] < 0x7f800000;
        } else {
            fit = params->multipliers != NULL && params->shifts != NULL &&
                  qx_takes_pair(call, params->multipliers[c], params->shifts[c]) &&
                  (layer.rule != QX_FINISH_WIDE || params->shifts[c] <= 7);
        }
    }
    return fit;
}
