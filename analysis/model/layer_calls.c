// A model's layers as calls.
#include "analysis/layer_calls.h"

#include "conformance/trial.h"
#include "core/checks.h"
#include "graph/nodes.h"

static qx_status check_form(const qx_graph *graph, layer_call *layer)
{
    qx_call call = layer->call;
    call.reason = &layer->fault.reason;
    layer->fault.reason = (qx_reason){"the layer", "has a form that qexact lacks"};
    QX_TRY(qx_check_description(&call));
    for (size_t i = 0; i < call.input_count; i++) {
        if (qx_input_is(call.op, i, QX_STATE) && layer->sources[i] != QX_NO_INDEX &&
            !graph->tensors[layer->sources[i]].variable) {
            return qx_refuse(call.reason, QX_UNSUPPORTED, qx_input_operand(call.op, i)->name,
                             "must be variable");
        }
    }
    return QX_OK;
}

static const int32_t *indices_of(const qx_node *node, size_t count,
                                 int32_t (*index_of)(const qx_node *, size_t), arena *memory)
{
    int32_t *indices = arena_take(memory, count, sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        indices[i] = index_of(node, i);
    }
    return indices;
}

static layer_call layer_call_of(const qx_graph *graph, size_t index, arena *memory)
{
    const qx_node *node = &graph->nodes[index];
    const size_t room = 2 * node->inputs.count + node->outputs.count;
    layer_call layer = {.call = {.size = sizeof layer.call, .op = QX_OP_RESERVED}};
    if (qx_node_is_idle(node)) {
        return layer;
    }
    layer.status =
        qx_call_of_node(graph, index, &layer.call, arena_take(memory, 1, sizeof(qx_attrs)),
                        arena_take(memory, room, sizeof(qx_tensor)), room, &layer.fault);
    if (layer.status == QX_OK) {
        layer.sources = indices_of(node, layer.call.input_count, qx_call_input_index, memory);
        layer.results = indices_of(node, layer.call.output_count, qx_call_output_index, memory);
        layer.status = check_form(graph, &layer);
    }
    return layer;
}

layer_call *layer_calls_of(const qx_graph *graph, arena *memory)
{
    layer_call *layers = arena_take(memory, graph->node_count, sizeof *layers);
    for (size_t i = 0; i < graph->node_count; i++) {
        layers[i] = layer_call_of(graph, i, memory);
    }
    return layers;
}

qx_indices results_of(const qx_graph *graph, const layer_call *layers, const bool *skipped,
                      arena *memory)
{
    bool *listed = arena_take(memory, graph->tensor_count, sizeof *listed);
    int32_t *tensors = arena_take(memory, graph->tensor_count, sizeof *tensors);
    size_t count = 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        if (layers[i].status != QX_OK || (skipped != NULL && skipped[i]) ||
            qx_node_assigns_variable(&graph->nodes[i])) {
            continue;
        }
        for (size_t output = 0; output < layers[i].call.output_count; output++) {
            const int32_t tensor = layers[i].results[output];
            if (!listed[tensor]) {
                listed[tensor] = true;
                tensors[count++] = tensor;
            }
        }
    }
    return (qx_indices){count, tensors};
}

void **initial_activations(const qx_graph *graph, arena *memory)
{
    void **activations = (void **)arena_take(memory, graph->tensor_count, sizeof *activations);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        const qx_graph_tensor *each = &graph->tensors[i];
        if (each->storage == QX_STORAGE_CONSTANT) {
            activations[i] = each->tensor.data;
        } else if (each->variable && each->lacking == NULL) {
            activations[i] = arena_take(memory, qx_tensor_bytes(&each->tensor), 1);
            qx_start_variable(each, activations[i]);
        }
    }
    return activations;
}

void **carried_activations(const qx_graph *graph, void *const *before, arena *memory)
{
    void **activations = initial_activations(graph, memory);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        const qx_graph_tensor *each = &graph->tensors[i];
        if (each->storage == QX_STORAGE_CONSTANT || activations[i] == NULL) {
            continue;
        }
        activations[i] = before[i] != NULL
                             ? memcpy(activations[i], before[i], qx_tensor_bytes(&each->tensor))
                             : NULL;
    }
    return activations;
}

bool keeps_state(const qx_graph *graph)
{
    for (size_t i = 0; i < graph->tensor_count; i++) {
        if (graph->tensors[i].variable) {
            return true;
        }
    }
    return false;
}

bool layer_is_fed(const layer_call *layer, void *const *activations)
{
    for (size_t i = 0; i < layer->call.input_count; i++) {
        if (layer->call.inputs[i].type != QX_ABSENT && activations[layer->sources[i]] == NULL) {
            return false;
        }
    }
    return true;
}

qx_call layer_call_on(const layer_call *layer, void *const *activations, arena *memory)
{
    qx_call call = layer->call;
    qx_tensor *inputs = arena_copy(memory, call.inputs, call.input_count, sizeof *inputs);
    for (size_t i = 0; i < call.input_count; i++) {
        inputs[i].data = inputs[i].type != QX_ABSENT ? activations[layer->sources[i]] : NULL;
    }
    call.inputs = inputs;
    return call;
}

bool needs_reference(qx_op op, qx_profile profile)
{
    const qx_method *method = qx_method_of(op, profile);
    return method != NULL && method->multiplier == QX_MULTIPLIER_REAL;
}

const char *layer_id(const qx_graph *graph, size_t index, arena *memory)
{
    return arena_print(memory, "layer-%zu/%s", index,
                       graph->nodes[index].op != QX_OP_RESERVED ? qx_node_name(&graph->nodes[index])
                                                                : "unknown");
}
