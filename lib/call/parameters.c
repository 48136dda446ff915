// Calls of the operations on layer parameters.
#include "core/checks.h"
#include "fixed_point.h"
#include "handlers.h"
#include "params/conv.h"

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

// The pairs that qx_rescale and qx_rescale_i64 take.
static bool pairs_are_in_range(const qx_call *call, size_t count)
{
    const bool wide = call->inputs[0].type == QX_I64;
    const int32_t *multipliers = call->inputs[1].data;
    const int32_t *shifts = call->inputs[2].data;
    const int32_t highest = wide ? 7 : call->profile == QX_PROFILE_TFLM_SINGLE ? 30 : INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        if ((uint32_t)shifts[i] + 31 > (uint32_t)highest + 31 || (wide && multipliers[i] < 0)) {
            return false;
        }
    }
    return true;
}

static qx_status run_rescale(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const size_t count = qx_elements_of(&call->inputs[0]);
    if (!pairs_are_in_range(call, count)) {
        return qx_refuse(call->reason, QX_ERROR_SCALE, "multipliers and shifts",
                         "hold a pair that is out of range");
    }
    const qx_profile profile = call->profile;
    const bool wide = call->inputs[0].type == QX_I64;
    const void *accumulators = call->inputs[0].data;
    const int32_t *multipliers = call->inputs[1].data;
    const int32_t *shifts = call->inputs[2].data;
    int32_t *results = call->outputs[0].data;
    for (size_t i = 0; i < count; i++) {
        const qx_pair pair = {multipliers[i], shifts[i]};
        results[i] = wide ? qx_rescale_wide(((const int64_t *)accumulators)[i], pair)
                          : qx_rescale_in(profile, ((const int32_t *)accumulators)[i], pair);
    }
    return QX_OK;
}

const qx_handler qx_rescale_handler = {.run = run_rescale};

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

static qx_conv_tensors conv_tensors_of(const qx_call *call)
{
    const qx_tensor *in = call->inputs;
    return (qx_conv_tensors){.input = &in[0], .filter = &in[1], .bias = &in[2], .output = &in[3]};
}

static qx_status run_conv_multiplier(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const qx_conv_tensors conv = conv_tensors_of(call);
    return qx_derive_conv_multiplier(&conv, call->outputs[0].data, call->reason);
}

const qx_handler qx_conv_multiplier_handler = {.run = run_conv_multiplier};

static qx_status run_conv_params(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const qx_conv_tensors conv = conv_tensors_of(call);
    const qx_tensor *out = call->outputs;
    return qx_derive_conv_params(call->profile, &conv, call->attrs->activation,
                                 (size_t)call->attrs->channels, out[0].data, out[1].data,
                                 out[2].data, call->reason);
}

const qx_handler qx_conv_params_handler = {.run = run_conv_params};

static qx_status run_broadcast_shape(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    qx_shape joined = {0};
    if (qx_broadcast_shape(&call->inputs[0].shape, &call->inputs[1].shape, &joined) != QX_OK) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "inputs",
                         "have shapes that don't broadcast");
    }
    for (size_t d = 0; d < joined.rank; d++) {
        ((int32_t *)call->outputs[0].data)[d] = (int32_t)joined.dims[d];
    }
    return QX_OK;
}

const qx_handler qx_broadcast_shape_handler = {.run = run_broadcast_shape};
