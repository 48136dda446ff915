// Calls of the conversions.
#include "encoding.h"
#include "handlers.h"

static size_t layout_bytes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return sizeof(qx_layout);
}

static qx_status plan_codes(const qx_call *call, const qx_tensor *codes, const char *subject,
                            qx_layout *layout)
{
    *layout = qx_layout_of(codes, codes->quantization.per_channel, codes->quantization.axis);
    return qx_check_encodings_of(codes, subject, call->reason);
}

static qx_channel_encoding channel_encoding_of(const qx_tensor *codes, bool narrow)
{
    return (qx_channel_encoding){codes->type, codes->quantization.scales,
                                 codes->quantization.zero_points, narrow};
}

static qx_status prepare_quantize(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    return plan_codes(call, &call->outputs[0], "output", plan);
}

static qx_status run_quantize(const qx_context *context, const qx_call *call, void *plan)
{
    const qx_layout *layout = plan;
    const qx_tensor *codes = &call->outputs[0];
    const float *values = call->inputs[0].data;
    if (codes->quantization.per_channel) {
        const qx_channel_encoding to = channel_encoding_of(codes, call->attrs->narrow);
        return qx_quantize_channels(context, call->profile, values, layout, &to, codes->data);
    }
    qx_encoding to = qx_encoding_of(codes);
    to.narrow = call->attrs->narrow;
    return qx_quantize(context, call->profile, values, layout->inner, &to, codes->data);
}

const qx_handler qx_quantize_handler = {layout_bytes, prepare_quantize, run_quantize};

static qx_status prepare_symmetric(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    *(qx_layout *)plan = qx_layout_of(&call->inputs[0], call->attrs->has_axis, call->attrs->axis);
    return QX_OK;
}

static qx_status run_symmetric(const qx_context *context, const qx_call *call, void *plan)
{
    const qx_tensor *out = call->outputs;
    return qx_quantize_symmetric(context, call->inputs[0].data, plan, out[0].type, out[0].data,
                                 out[1].data);
}

const qx_handler qx_quantize_symmetric_handler = {layout_bytes, prepare_symmetric, run_symmetric};

static qx_status run_choose_scale(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const float *ends = call->inputs[0].data;
    qx_encoding chosen = {0};
    const qx_status status =
        qx_choose_scale(ends[0], ends[1], call->inputs[1].type, call->attrs->narrow, &chosen);
    if (status == QX_ERROR_SCALE) {
        return qx_refuse(call->reason, status, "range",
                         "isn't finite, is reversed, or is so narrow that its scale underflows");
    }
    QX_TRY(status);
    *(float *)call->outputs[0].data = chosen.scale;
    *(int32_t *)call->outputs[1].data = chosen.zero_point;
    return QX_OK;
}

const qx_handler qx_choose_scale_handler = {.run = run_choose_scale};

static qx_status prepare_dequantize(const qx_context *context, const qx_call *call, void *plan)
{
    const qx_tensor *codes = &call->inputs[0];
    if (!call->attrs->has_scale_f64 && qx_type_in(codes->type, QX_INTEGER_TYPES)) {
        return plan_codes(call, codes, "input", plan);
    }
    *(qx_layout *)plan = qx_layout_of(codes, false, 0);
    if (!call->attrs->has_scale_f64) {
        return QX_OK;
    }
    const qx_status status = qx_dequantize_f64_scale(context, NULL, 0, call->attrs->scale_f64,
                                                     qx_zero_point_of(codes, 0), NULL);
    return status == QX_OK ? QX_OK
                           : qx_refuse(call->reason, status, "input",
                                       "needs a finite, positive scale_f64 and an i8 zero point");
}

static qx_status run_dequantize(const qx_context *context, const qx_call *call, void *plan)
{
    const qx_layout *layout = plan;
    const qx_tensor *codes = &call->inputs[0];
    float *values = call->outputs[0].data;
    if (codes->type == QX_F16) {
        return qx_dequantize_f16(context, codes->data, layout->inner, values);
    }
    if (codes->type == QX_BF16) {
        return qx_dequantize_bf16(context, codes->data, layout->inner, values);
    }
    if (call->attrs->has_scale_f64) {
        return qx_dequantize_f64_scale(context, codes->data, layout->inner, call->attrs->scale_f64,
                                       qx_zero_point_of(codes, 0), values);
    }
    if (codes->quantization.per_channel) {
        const qx_channel_encoding from = channel_encoding_of(codes, false);
        return qx_dequantize_channels(context, codes->data, layout, &from, values);
    }
    const qx_encoding from = qx_encoding_of(codes);
    return qx_dequantize(context, codes->data, layout->inner, &from, values);
}

const qx_handler qx_dequantize_handler = {layout_bytes, prepare_dequantize, run_dequantize};

typedef struct requantize_plan {
    qx_requantizer requantizer;
    size_t count;
} requantize_plan;

static size_t requantize_plan_bytes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return sizeof(requantize_plan);
}

static qx_status prepare_requantize(const qx_context *context, const qx_call *call, void *memory)
{
    (void)context;
    requantize_plan *plan = memory;
    QX_TRY(qx_check_encodings_of(&call->inputs[0], "input", call->reason));
    QX_TRY(qx_check_encodings_of(&call->outputs[0], "output", call->reason));
    const qx_encoding from = qx_encoding_of(&call->inputs[0]);
    const qx_encoding to = qx_encoding_of(&call->outputs[0]);
    plan->count = qx_elements_of(&call->inputs[0]);
    const qx_status status = qx_requantize_prepare(call->profile, &from, &to, &plan->requantizer);
    return status == QX_OK ? QX_OK
                           : qx_refuse(call->reason, status, "input",
                                       "has a scale outside 2^-8..2^7 times the output's");
}

static qx_status run_requantize(const qx_context *context, const qx_call *call, void *memory)
{
    const requantize_plan *plan = memory;
    return qx_requantize(context, &plan->requantizer, call->inputs[0].data, plan->count,
                         call->outputs[0].data);
}

const qx_handler qx_requantize_handler = {requantize_plan_bytes, prepare_requantize,
                                          run_requantize};
