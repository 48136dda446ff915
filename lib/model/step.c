// Prepares and runs one node: a layer through its frame, a conversion through its handler.
#include "step.h"

#include <qexact/convert.h>

#include "call/handlers.h"
#include "core/names.h"
#include "core/operations.h"
#include "inlining.h"

#define FEW_TENSORS 8

// Followed by the params' lists and the frame.
typedef struct layer_step {
    const void *frame;
    size_t input_count;
    const void *inputs[];
} layer_step;

typedef struct conversion_step {
    const qx_handler *handler;
    qx_call call;
    qx_attrs attrs;
    qx_tensor tensors[2];
    _Alignas(QX_MEMORY_ALIGNMENT) char plan[sizeof(qx_requantizer) + sizeof(qx_layout)];
} conversion_step;

typedef struct step_order {
    const qx_context *context;
    const qx_graph *graph;
    size_t node;
    void *memory;
    void *scratch;
    qx_layer_sizes *sizes;
    qx_fault *fault;
} step_order;

static qx_status check_weights_are_constant(const step_order *order, const qx_call *call)
{
    for (size_t i = qx_running_inputs(call); i < call->input_count; i++) {
        const qx_graph_tensor *tensor =
            qx_graph_tensor_at(order->graph, order->graph->nodes[order->node].inputs, i);
        if (qx_elements_of(&call->inputs[i]) != 0 && tensor->storage != QX_STORAGE_CONSTANT) {
            return qx_refuse(call->reason, QX_UNSUPPORTED, i == 1 ? "filter" : "bias",
                             "must be constant");
        }
    }
    return QX_OK;
}

static qx_status prepare_layer_step(const step_order *order, const qx_call *call)
{
    QX_TRY(check_weights_are_constant(order, call));
    const qx_layer_kind *kind = qx_layer_kinds[call->op];
    const size_t lists_at = sizeof(layer_step) + qx_running_inputs(call) * sizeof(void *);
    const size_t frame_at = qx_round_size_up(lists_at + qx_param_list_words(call) * sizeof(int32_t),
                                             QX_MEMORY_ALIGNMENT);
    char *memory = order->memory;
    qx_params params = {.size = sizeof params};
    QX_TRY(qx_derive_checked_params(call, &params,
                                    memory != NULL ? (int32_t *)(memory + lists_at) : NULL));
    *order->sizes = qx_frame_sizes(kind, order->context, call);
    order->sizes->plan_bytes = qx_add_sizes(frame_at, order->sizes->plan_bytes);
    if (memory != NULL) {
        qx_call derived = *call;
        derived.params = &params;
        qx_frame_prepare(kind, order->context, &derived, memory + frame_at, order->scratch);
        layer_step *step = order->memory;
        step->frame = memory + frame_at;
        step->input_count = qx_running_inputs(call);
    }
    return QX_OK;
}

static const qx_handler *conversion_handler_of(qx_op op)
{
    switch (op) {
    case QX_OP_QUANTIZE:
        return &qx_quantize_handler;
    case QX_OP_DEQUANTIZE:
        return &qx_dequantize_handler;
    case QX_OP_REQUANTIZE:
        return &qx_requantize_handler;
    default:
        return NULL;
    }
}

// A conversion's scales are judged by preparing it, so with no memory that is done on the stack.
QX_NOINLINE static qx_status prepare_conversion_step(const step_order *order, const qx_call *call)
{
    conversion_step trial;
    conversion_step *step = order->memory != NULL ? order->memory : &trial;
    *step = (conversion_step){
        .handler = conversion_handler_of(call->op),
        .call = *call,
        .attrs = *call->attrs,
        .tensors = {call->inputs[0], call->outputs[0]},
    };
    if (step->handler == NULL) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "operation", "has no place in a model");
    }
    step->call.attrs = &step->attrs;
    step->call.inputs = &step->tensors[0];
    step->call.outputs = &step->tensors[1];
    step->call.reason = NULL;
    *order->sizes = (qx_layer_sizes){.plan_bytes = sizeof *step};
    if (step->handler->plan_bytes(order->context, call) > sizeof step->plan) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "operation", "has too large a plan");
    }
    return step->handler->prepare(order->context, call, step->plan);
}

static qx_status prepare_call_as_step(const step_order *order, const qx_call *call)
{
    if (call->profile == QX_PROFILE_EXACT) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "profile", "is the reference's alone");
    }
    if (!qx_op_is_layer(call->op) && conversion_handler_of(call->op) == NULL) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "operation",
                         "is neither a layer, quantize, dequantize nor requantize");
    }
    QX_TRY(qx_check_call_frame(call, false));
    QX_TRY(qx_operation_of(call->op)->check(call));
    return qx_op_is_layer(call->op) ? prepare_layer_step(order, call)
                                    : prepare_conversion_step(order, call);
}

// The tensor that a reason speaks of.
static int32_t tensor_called(const qx_node *node, const char *subject)
{
    static const char *const inputs[] = {"input", "filter", "bias"};
    // Among several operands, "input" may be any of them.
    const bool named = qx_op_is_weighted(node->op) || qx_call_input_count(node) == 1;
    for (size_t i = 0; named && i < QX_COUNT_OF(inputs) && i < node->inputs.count; i++) {
        if (qx_same_text(subject, inputs[i])) {
            return node->inputs.values[i];
        }
    }
    return qx_same_text(subject, "output") && node->outputs.count == 1 ? node->outputs.values[0]
                                                                       : QX_NO_INDEX;
}

static qx_status prepare_with_room(const step_order *order, qx_tensor *tensors, size_t capacity)
{
    qx_call call;
    qx_attrs attrs;
    QX_TRY(qx_node_call(order->graph, order->node, &call, &attrs, tensors, capacity, order->fault));
    // Named, because GCC for s390x puts an unnamed pair of pointers in writable data.
    static const qx_reason unexplained = {"node", "was refused"};
    qx_reason reason = unexplained;
    call.reason = &reason;
    const qx_status status = prepare_call_as_step(order, &call);
    if (status == QX_OK) {
        return QX_OK;
    }
    return qx_blame(order->fault, status, (int32_t)order->node,
                    tensor_called(&order->graph->nodes[order->node], reason.subject),
                    reason.subject, reason.cause);
}

// Only a long concatenation pays for this much stack.
QX_NOINLINE static qx_status prepare_with_many_tensors(const step_order *order)
{
    qx_tensor tensors[QX_MAX_INPUTS + 1];
    const qx_status status = prepare_with_room(order, tensors, QX_COUNT_OF(tensors));
    return status != QX_ERROR_MEMORY
               ? status
               : qx_blame(order->fault, QX_ERROR_ARGUMENT, (int32_t)order->node, QX_NO_INDEX,
                          "node", "has more than 256 inputs, or several outputs");
}

qx_status qx_step_prepare(const qx_context *context, const qx_graph *graph, size_t node,
                          void *memory, void *scratch, qx_layer_sizes *sizes, qx_fault *fault)
{
    const step_order order = {context, graph, node, memory, scratch, sizes, fault};
    qx_tensor tensors[FEW_TENSORS];
    const qx_status status = prepare_with_room(&order, tensors, FEW_TENSORS);
    return status == QX_ERROR_MEMORY ? prepare_with_many_tensors(&order) : status;
}

qx_status qx_step_run(const qx_context *context, const qx_graph *graph, size_t node, void *memory)
{
    const qx_node *running = &graph->nodes[node];
    const int32_t *inputs = running->inputs.values;
    void *output = graph->tensors[running->outputs.values[0]].tensor.data;
    if (!qx_op_is_layer(running->op)) {
        conversion_step *step = memory;
        step->tensors[0].data = graph->tensors[inputs[0]].tensor.data;
        step->tensors[1].data = output;
        return step->handler->run(context, &step->call, step->plan);
    }
    layer_step *step = memory;
    for (size_t i = 0; i < step->input_count; i++) {
        step->inputs[i] = graph->tensors[inputs[i]].tensor.data;
    }
    if (running->op == QX_OP_RESHAPE && step->inputs[0] == output) {
        return QX_OK;
    }
    return qx_frame_run(context, step->frame, step->inputs, output);
}
