// Judges each of a device's layers on the device's own inputs.
#include "analysis/model_diff.h"

#define SEEN SIZE_MAX

// What the device is taken to have held.
typedef struct device_state {
    void **values;       // as dumped, or else as the reference computes them from what was
    size_t *first_blind; // for each tensor, the earliest undumped layer behind it, or SEEN
} device_state;

static judgement compare(const inference *golden, size_t index, void *dumped)
{
    const qx_tensor wanted = inference_tensor(golden, index);
    const vector_case vector = {.call = {.output_count = 1, .outputs = &wanted}};
    return judge(&vector, &(answer){.outputs = {dumped}});
}

static size_t first_blind_of(const layer_call *layer, size_t index, const device_state *device)
{
    size_t first = index;
    for (size_t i = 0; i < layer->call.input_count; i++) {
        if (layer->call.inputs[i].type != QX_ABSENT &&
            device->first_blind[layer->sources[i]] < first) {
            first = device->first_blind[layer->sources[i]];
        }
    }
    return first;
}

static layer_standing standing_of(const layer_diff *layer, size_t index)
{
    const bool sure = layer->first_blind == index;
    if (layer->own->judged.outcome == VERDICT_PASS) {
        return layer->overall.differing == 0 ? LAYER_SAME : LAYER_INHERITS;
    }
    return sure ? LAYER_WRONG : LAYER_UNDECIDED;
}

static layer_diff diff_layer(const inference *golden, size_t index, void *dumped,
                             const device_state *device)
{
    arena *memory = golden->memory;
    const layer_call *layer = &golden->layers[index];
    layer_diff found = {.tensor = layer->result,
                        .first_blind = first_blind_of(layer, index, device)};
    const qx_call call = layer_call_on(layer, device->values, memory);
    vector_case vector = case_of_call(&call, memory);
    vector.id = layer_id(golden->graph, index, memory);
    void *computed =
        vector.error == QX_OK ? vector.call.outputs[0].data : golden->activations[layer->result];
    device->values[layer->result] = dumped != NULL ? dumped : computed;
    device->first_blind[layer->result] = dumped != NULL ? SEEN : found.first_blind;
    if (dumped != NULL) {
        found.overall = compare(golden, layer->result, dumped);
        found.own = exhibit_of(&vector, &(answer){.outputs = {dumped}}, memory);
        found.standing = standing_of(&found, index);
    }
    return found;
}

bool layer_is_missing_output(const model_diff *diff, size_t index)
{
    const layer_diff *layer = &diff->layers[index];
    const qx_graph *graph = diff->graph;
    for (size_t i = 0; layer->standing == LAYER_NOT_DUMPED && i < graph->outputs.count; i++) {
        if ((size_t)graph->outputs.values[i] == layer->tensor) {
            return qx_tensor_bytes(&graph->tensors[layer->tensor].tensor) != 0;
        }
    }
    return false;
}

model_diff diff_model(const inference *golden, const device_dump *dump)
{
    arena *memory = golden->memory;
    const qx_graph *graph = golden->graph;
    model_diff diff = {.graph = graph,
                       .inputs = arena_take(memory, graph->inputs.count, sizeof(judgement)),
                       .layers = arena_take(memory, graph->node_count, sizeof(layer_diff))};
    const device_state device = {
        (void **)arena_copy(memory, (void *)golden->activations, graph->tensor_count,
                            sizeof(void *)),
        arena_take(memory, graph->tensor_count, sizeof(size_t)),
    };
    for (size_t i = 0; i < graph->tensor_count; i++) {
        device.first_blind[i] = SEEN;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const size_t index = (size_t)graph->inputs.values[i];
        if (dump->values[index] != NULL) {
            device.values[index] = dump->values[index];
            diff.inputs[i] = compare(golden, index, dump->values[index]);
            diff.differing_inputs += diff.inputs[i].differing != 0;
        }
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        diff.layers[i] = diff_layer(golden, i, dump->values[golden->layers[i].result], &device);
        diff.counts[diff.layers[i].standing]++;
        diff.compared += diff.layers[i].overall.compared;
        diff.missing_outputs += !dump->partial && layer_is_missing_output(&diff, i);
    }
    explain_layers(&diff, memory);
    return diff;
}

bool model_diff_agrees(const model_diff *diff)
{
    return diff->compared != 0 && diff->missing_outputs == 0 && diff->differing_inputs == 0 &&
           diff->counts[LAYER_SAME] + diff->counts[LAYER_NOT_DUMPED] == diff->graph->node_count;
}

bool layer_stands_for_fault(const layer_diff *layer)
{
    return layer->cause != NULL ? layer->cause->example == layer->own
                                : layer->standing == LAYER_UNDECIDED;
}

device_dump device_dump_for(const qx_graph *graph, bool partial, arena *memory)
{
    qx_tensor *tensors = arena_take(memory, graph->tensor_count, sizeof *tensors);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        const qx_graph_tensor *each = &graph->tensors[i];
        if (each->lacking == NULL && each->storage != QX_STORAGE_CONSTANT) {
            tensors[i] = each->tensor;
        }
    }
    return (device_dump){.count = graph->tensor_count, .tensors = tensors, .partial = partial};
}
