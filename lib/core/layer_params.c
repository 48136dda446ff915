// The table of params.
#include "core/layer_params.h"

#include "core/layers.h"
#include "core/operations.h"

#define ONE(field) {#field, offsetof(qx_params, field), false}
#define LIST(field) {#field, offsetof(qx_params, field), true}

const qx_param_field qx_param_fields[QX_PARAM_COUNT] = {
    [QX_PARAM_INPUT_OFFSET] = ONE(input_offset),
    [QX_PARAM_INPUT2_OFFSET] = ONE(input2_offset),
    [QX_PARAM_FILTER_OFFSET] = ONE(filter_offset),
    [QX_PARAM_OUTPUT_OFFSET] = ONE(output_offset),
    [QX_PARAM_ACTIVATION_MIN] = ONE(activation_min),
    [QX_PARAM_ACTIVATION_MAX] = ONE(activation_max),
    [QX_PARAM_PADDING_TOP] = ONE(padding_top),
    [QX_PARAM_PADDING_LEFT] = ONE(padding_left),
    [QX_PARAM_LEFT_SHIFT] = ONE(left_shift),
    [QX_PARAM_INPUT_MULTIPLIER] = ONE(input_multiplier),
    [QX_PARAM_INPUT_SHIFT] = ONE(input_shift),
    [QX_PARAM_INPUT2_MULTIPLIER] = ONE(input2_multiplier),
    [QX_PARAM_INPUT2_SHIFT] = ONE(input2_shift),
    [QX_PARAM_OUTPUT_MULTIPLIER] = ONE(output_multiplier),
    [QX_PARAM_OUTPUT_SHIFT] = ONE(output_shift),
    [QX_PARAM_CUTOFF] = ONE(cutoff),
    [QX_PARAM_MULTIPLIERS] = LIST(multipliers),
    [QX_PARAM_SHIFTS] = LIST(shifts),
    [QX_PARAM_F32_MULTIPLIERS] = LIST(f32_multipliers),
};

const int32_t *qx_param_values(const qx_call *call, qx_param param, size_t *count)
{
    if (call->params == NULL || (qx_operation_of(call->op)->params & QX_BIT(param)) == 0) {
        return NULL;
    }
    const void *field = (const char *)call->params + qx_param_fields[param].offset;
    *count = qx_param_fields[param].is_list ? call->params->channels : 1;
    return qx_param_fields[param].is_list ? *(const int32_t *const *)field : field;
}

size_t qx_param_list_words(const qx_call *call)
{
    return qx_op_is_weighted(call->op) ? 2 * qx_weighted_shape_of(call).channels : 0;
}

bool qx_call_has_params(const qx_call *call)
{
    return qx_operation_of(call->op)->params != 0 && call->inputs[0].type != QX_F32;
}

void qx_clear_other_params(qx_op op, qx_params *params)
{
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        if ((qx_operation_of(op)->params & QX_BIT(param)) == 0 && !qx_param_fields[param].is_list) {
            memset((char *)params + qx_param_fields[param].offset, 0, sizeof(int32_t));
        }
    }
}
