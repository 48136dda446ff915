// The ranges that fused activations let through.
#include <qexact/params.h>

#include "drivers/encoding.h"
#include "drivers/handler.h"
#include "drivers/multipliers.h"

// An end that is closed sits at a small integer.
typedef struct activation_ends {
    bool closed[2];
    int8_t at[2];
} activation_ends;

static const activation_ends ends_of_activations[] = {
    [QX_ACTIVATION_NONE] = {{false, false}, {0, 0}},
    [QX_ACTIVATION_RELU] = {{true, false}, {0, 0}},
    [QX_ACTIVATION_RELU_N1_TO_1] = {{true, true}, {-1, 1}},
    [QX_ACTIVATION_RELU6] = {{true, true}, {0, 6}},
};

static qx_status check_range_arguments(qx_activation activation, const void *min, const void *max)
{
    return min == NULL || max == NULL ? QX_ERROR_ARGUMENT : qx_check_activation(activation, NULL);
}

qx_status qx_activation_range(qx_activation activation, const qx_encoding *output, int32_t *min,
                              int32_t *max)
{
    QX_TRY(check_range_arguments(activation, min, max));
    QX_TRY(qx_check_encoding(output, QX_ACTIVATION_TYPES));
    const activation_ends *ends = &ends_of_activations[activation];
    const qx_encoding full = {output->type, output->scale, output->zero_point, false};
    int64_t bounds[2] = {qx_type_min(full.type), qx_type_max(full.type)};
    // The upper end is never the smaller in magnitude, and floats near 2^31 are integers.
    if (ends->closed[1] && (float)ends->at[1] / full.scale >= 0x1p31F) {
        return QX_ERROR_OVERFLOW;
    }
    for (size_t side = 0; side < 2; side++) {
        if (ends->closed[side]) {
            QX_TRY(qx_quantize_value(QX_PROFILE_TFLM, ends->at[side], &full, &bounds[side]));
        }
    }
    *min = (int32_t)bounds[0];
    *max = (int32_t)bounds[1];
    return QX_OK;
}

qx_status qx_activation_range_f32(qx_activation activation, float *min, float *max)
{
    QX_TRY(check_range_arguments(activation, min, max));
    const activation_ends *ends = &ends_of_activations[activation];
    *min = ends->closed[0] ? (float)ends->at[0] : -FLT_MAX;
    *max = ends->closed[1] ? (float)ends->at[1] : FLT_MAX;
    return QX_OK;
}

qx_status qx_activation_range_integer(qx_activation activation, qx_type type, int64_t *min,
                                      int64_t *max)
{
    QX_TRY(check_range_arguments(activation, min, max));
    if (!qx_type_in(type, QX_INTEGER_TYPES & ~QX_ONLY(QX_U8))) {
        return QX_ERROR_TYPE;
    }
    const activation_ends *ends = &ends_of_activations[activation];
    *min = ends->closed[0] ? ends->at[0] : qx_type_min(type);
    *max = ends->closed[1] ? ends->at[1] : qx_type_max(type);
    return QX_OK;
}

static qx_status run_activation_range(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    if (call->inputs[0].type == QX_F32) {
        float *range = call->outputs[0].data;
        return qx_activation_range_f32(call->attrs->activation, &range[0], &range[1]);
    }
    return qx_derive_activation_range(call->attrs->activation, &call->inputs[0],
                                      call->outputs[0].data, call->reason);
}

const qx_handler qx_activation_range_handler = {.run = run_activation_range};
