// Hands a call to its operation.
#include "ref/ref.h"

#include "core/operations.h"
#include "evaluation.h"

// Layers have a table of their own.
static qx_status (*const operations[QX_OP_COUNT])(const evaluation *e) = {
    [QX_OP_QUANTIZE] = ref_op_quantize,
    [QX_OP_QUANTIZE_SYMMETRIC] = ref_op_quantize_symmetric,
    [QX_OP_CHOOSE_SCALE] = ref_op_choose_scale,
    [QX_OP_DEQUANTIZE] = ref_op_dequantize,
    [QX_OP_REQUANTIZE] = ref_op_requantize,
    [QX_OP_QUANTIZE_MULTIPLIER] = ref_op_quantize_multiplier,
    [QX_OP_RESCALE] = ref_op_rescale,
    [QX_OP_ACTIVATION_RANGE] = ref_op_activation_range,
    [QX_OP_CONV_MULTIPLIER] = ref_op_conv_multiplier,
    [QX_OP_CONV_PARAMS] = ref_op_conv_params,
    [QX_OP_BROADCAST_SHAPE] = ref_op_broadcast_shape,
};

static evaluation evaluation_of(const qx_call *call, ref_run *run)
{
    return (evaluation){
        .call = call,
        .in = call->inputs,
        .out = call->outputs,
        .steps = run->steps != NULL ? run->steps : ref_steps_of(call->profile),
        .run = run,
    };
}

qx_status ref_compute(const qx_call *call, ref_run *run)
{
    run->rule = NULL;
    if (run->trace != NULL) {
        run->trace->count = 0;
    }
    const qx_status status = qx_check_call(call);
    if (status != QX_OK) {
        run->rule = "a call whose tensors don't fit its operation is refused";
        return status;
    }
    const evaluation e = evaluation_of(call, run);
    return qx_op_is_layer(call->op) ? ref_op_layer(&e) : operations[call->op](&e);
}

bool ref_derive_params(const qx_call *call, const ref_steps *steps, qx_params *params,
                       int32_t *lists)
{
    ref_run run = {.steps = steps};
    const evaluation e = evaluation_of(call, &run);
    return qx_call_has_params(call) && ref_layer_params(&e, params, lists) == QX_OK;
}

static qx_status run_plainly(void *self, const qx_call *call)
{
    (void)self;
    ref_run run = {0};
    return ref_compute(call, &run);
}

const qx_port ref_port = {
    .size = sizeof(qx_port),
    .abi_version = QX_PORT_ABI_VERSION,
    .name = "ref",
    .thread_safe = true,
    .run = run_plainly,
};
