// A model's layers as calls.
#include "analysis/layer_calls.h"

#include "core/checks.h"
#include "graph/nodes.h"

static qx_status check_form(layer_call *layer)
{
    qx_call call = layer->call;
    call.reason = &layer->fault.reason;
    layer->fault.reason = (qx_reason){"the layer", "has a form that qexact lacks"};
    QX_TRY(qx_check_description(&call));
    return call.output_count == 1 ? QX_OK : QX_UNSUPPORTED;
}

layer_call *layer_calls_of(const qx_graph *graph, arena *memory)
{
    layer_call *layers = arena_take(memory, graph->node_count, sizeof *layers);
    for (size_t i = 0; i < graph->node_count; i++) {
        const qx_node *node = &graph->nodes[i];
        layer_call *layer = &layers[i];
        const size_t room = node->inputs.count + node->outputs.count;
        layer->status =
            qx_call_of_node(graph, i, &layer->call, arena_take(memory, 1, sizeof(qx_attrs)),
                            arena_take(memory, room, sizeof(qx_tensor)), room, &layer->fault);
        layer->status = layer->status == QX_OK ? check_form(layer) : layer->status;
        if (layer->status == QX_OK) {
            layer->sources = node->inputs.values;
            layer->result = (size_t)node->outputs.values[0];
        }
    }
    return layers;
}

void **constants_of(const qx_graph *graph, arena *memory)
{
    void **activations = (void **)arena_take(memory, graph->tensor_count, sizeof *activations);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        const qx_graph_tensor *each = &graph->tensors[i];
        activations[i] = each->storage == QX_STORAGE_CONSTANT ? each->tensor.data : NULL;
    }
    return activations;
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

const char *layer_id(const qx_graph *graph, size_t index, arena *memory)
{
    return arena_print(memory, "layer-%zu/%s", index, qx_op_name(graph->nodes[index].op));
}
