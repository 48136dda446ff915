// Calls of the layers. The plan holds the inputs' addresses, the params' lists, the layer's frame
// and its scratch, in that order.
#include "core/operations.h"
#include "handlers.h"
#include "layers/layer.h"

const qx_layer_kind *const qx_layer_kinds[QX_OP_COUNT] = {
    [QX_OP_FULLY_CONNECTED] = &qx_fully_connected_kind,
    [QX_OP_CONV2D] = &qx_conv2d_kind,
    [QX_OP_DEPTHWISE_CONV2D] = &qx_depthwise_conv2d_kind,
    [QX_OP_ADD] = &qx_binary_kind,
    [QX_OP_SUB] = &qx_binary_kind,
    [QX_OP_MUL] = &qx_binary_kind,
    [QX_OP_AVERAGE_POOL2D] = &qx_pool_kind,
    [QX_OP_MAX_POOL2D] = &qx_pool_kind,
    [QX_OP_MEAN] = &qx_mean_kind,
    [QX_OP_SOFTMAX] = &qx_softmax_kind,
    [QX_OP_LOGISTIC] = &qx_curve_kind,
    [QX_OP_TANH] = &qx_curve_kind,
    [QX_OP_PAD] = &qx_pad_kind,
    [QX_OP_TRANSPOSE] = &qx_transpose_kind,
    [QX_OP_RESHAPE] = &qx_reshape_kind,
    [QX_OP_CONCATENATION] = &qx_concatenation_kind,
};

typedef struct plan_offsets {
    size_t frame;
    size_t scratch;
    size_t end;
} plan_offsets;

typedef struct plan_head {
    const void *frame;
    const void *inputs[];
} plan_head;

static size_t head_bytes(const qx_call *call)
{
    return sizeof(plan_head) + qx_running_inputs(call) * sizeof(void *);
}

static plan_offsets offsets_of(const qx_context *context, const qx_call *call)
{
    const qx_layer_sizes sizes = qx_frame_sizes(qx_layer_kinds[call->op], context, call);
    const size_t frame = qx_round_size_up(
        head_bytes(call) + qx_param_list_words(call) * sizeof(int32_t), QX_MEMORY_ALIGNMENT);
    const size_t scratch = qx_add_sizes(frame, sizes.plan_bytes);
    return (plan_offsets){frame, scratch, qx_add_sizes(scratch, sizes.scratch_bytes)};
}

static size_t plan_bytes(const qx_context *context, const qx_call *call)
{
    const size_t bytes = offsets_of(context, call).end;
    return bytes < PTRDIFF_MAX ? bytes : PTRDIFF_MAX;
}

static qx_status prepare(const qx_context *context, const qx_call *call, void *plan)
{

    const plan_offsets offsets = offsets_of(context, call);
    char *memory = plan;
    qx_params params = {.size = sizeof params};
    QX_TRY(qx_derive_checked_params(call, &params, (int32_t *)(memory + head_bytes(call))));
    qx_call derived = *call;
    derived.params = &params;
    qx_frame_prepare(qx_layer_kinds[call->op], context, &derived, memory + offsets.frame,
                     memory + offsets.scratch);
    ((plan_head *)plan)->frame = memory + offsets.frame;
    return QX_OK;
}

static qx_status run(const qx_context *context, const qx_call *call, void *plan)
{
    plan_head *head = plan;
    for (size_t i = 0; i < qx_running_inputs(call); i++) {
        head->inputs[i] = call->inputs[i].data;
    }
    return qx_frame_run(context, head->frame, head->inputs, call->outputs[0].data);
}

const qx_handler qx_layer_handler = {plan_bytes, prepare, run};
