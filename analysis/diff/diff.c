// Judges each of a device's layers on the device's own inputs.
#include "analysis/model_diff.h"

#include "graph/nodes.h"

#define SEEN SIZE_MAX

// What the device is taken to have held.
typedef struct device_state {
    void **values;       // as dumped, or else as the reference computes them from what was; or NULL
    size_t *first_blind; // for each tensor, the earliest undumped layer behind it, or SEEN
    size_t *last_writer; // of each tensor: a dump shows state as that layer left it
} device_state;

static judgement compare(qx_tensor wanted, void *dumped)
{
    const vector_case vector = {.call = {.output_count = 1, .outputs = &wanted}};
    return judge(&vector, &(answer){.outputs = &dumped});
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

static bool is_wanted_output(const qx_graph *graph, size_t tensor)
{
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if ((size_t)graph->outputs.values[i] == tensor) {
            return qx_tensor_bytes(&graph->tensors[tensor].tensor) != 0;
        }
    }
    return false;
}

static void add_to_overall(layer_diff *layer, size_t tensor, judgement next)
{
    judgement *sum = &layer->overall;
    layer->tensor = sum->differing == 0 && next.differing != 0 ? tensor : layer->tensor;
    sum->compared += next.compared;
    sum->differing += next.differing;
    sum->widest = next.widest > sum->widest ? next.widest : sum->widest;
}

// An output that wasn't dumped is taken to be right for the layer's inputs.
static layer_diff diff_layer(const inference *golden, size_t index, const device_dump *dump,
                             const device_state *device, arena *memory)
{
    const layer_call *layer = &golden->layers[index];
    layer_diff found = {.tensor = (size_t)layer->results[0],
                        .missing = SIZE_MAX,
                        .first_blind = first_blind_of(layer, index, device)};
    const qx_call call = layer_call_on(layer, device->values, memory);
    vector_case vector = case_of_call(&call, memory);
    vector.id = layer_id(golden->graph, index, memory);
    const answer held = {.outputs = arena_take(memory, call.output_count, sizeof(void *))};
    bool any_dumped = false;
    for (size_t i = 0; i < call.output_count; i++) {
        const size_t tensor = (size_t)layer->results[i];
        const bool lasts = device->last_writer[tensor] == index;
        void *dumped = lasts ? dump->values[tensor] : NULL;
        void *computed =
            vector.error == QX_OK ? vector.call.outputs[i].data : golden->activations[tensor];
        held.outputs[i] = device->values[tensor] = dumped != NULL ? dumped : computed;
        device->first_blind[tensor] = dumped != NULL ? SEEN : found.first_blind;
        if (dumped != NULL) {
            any_dumped = true;
            // Behind a layer that qexact lacks, only the device's inputs give a golden tensor.
            qx_tensor wanted = inference_tensor(golden, tensor);
            wanted.data = golden->skipped[index] ? computed : wanted.data;
            add_to_overall(&found, tensor,
                           wanted.data != NULL ? compare(wanted, dumped) : (judgement){0});
        } else if (lasts && found.missing == SIZE_MAX && is_wanted_output(golden->graph, tensor)) {
            found.missing = tensor;
        }
    }
    if (any_dumped) {
        found.own = exhibit_of(&vector, &held, memory);
        found.standing = standing_of(&found, index);
    }
    return found;
}

// What the layer gives is known only if it was dumped, and so is any state that it may change.
static layer_diff pass_over_layer(const qx_graph *graph, size_t index, const device_dump *dump,
                                  const device_state *device)
{
    const qx_node *node = &graph->nodes[index];
    layer_diff found = {.standing = LAYER_UNCHECKED, .missing = SIZE_MAX, .first_blind = index};
    for (size_t i = 0; !qx_node_copies_variable(node) && i < node->inputs.count; i++) {
        if (qx_graph_variable_at(graph, node->inputs, i) != NULL) {
            device->values[node->inputs.values[i]] = NULL;
        }
    }
    for (size_t i = node->outputs.count; i-- > 0;) {
        if (node->outputs.values[i] == QX_NO_INDEX) {
            continue;
        }
        found.tensor = (size_t)node->outputs.values[i];
        device->values[found.tensor] = dump->values[found.tensor];
        device->first_blind[found.tensor] = SEEN;
        if (dump->values[found.tensor] == NULL && dump->tensors[found.tensor].type != QX_ABSENT &&
            is_wanted_output(graph, found.tensor)) {
            found.missing = found.tensor;
        }
    }
    return found;
}

static layer_diff judge_node(const inference *golden, size_t index, const device_dump *dump,
                             const device_state *device, arena *memory)
{
    const qx_node *node = &golden->graph->nodes[index];
    const layer_call *layer = &golden->layers[index];
    if (qx_node_is_idle(node)) {
        return (layer_diff){.standing = LAYER_SILENT, .missing = SIZE_MAX, .first_blind = index};
    }
    // An operator that qexact lacks may have assigned the variable, in another subgraph.
    const bool reads_unknown = golden->skipped[index] && qx_node_copies_variable(node);
    layer_diff found =
        layer->status == QX_OK && !reads_unknown && layer_is_fed(layer, device->values)
            ? diff_layer(golden, index, dump, device, memory)
            : pass_over_layer(golden->graph, index, dump, device);
    found.standing = qx_node_assigns_variable(node) ? LAYER_SILENT : found.standing;
    return found;
}

static device_state device_at_start(const inference *golden, const model_diff *before,
                                    arena *memory)
{
    const qx_graph *graph = golden->graph;
    const device_state device = {
        before != NULL ? carried_activations(graph, before->values, memory)
                       : initial_activations(graph, memory),
        arena_take(memory, graph->tensor_count, sizeof(size_t)),
        arena_take(memory, graph->tensor_count, sizeof(size_t)),
    };
    for (size_t i = 0; i < graph->tensor_count; i++) {
        device.first_blind[i] = SEEN;
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        const layer_call *layer = &golden->layers[i];
        for (size_t output = 0; layer->status == QX_OK && output < layer->call.output_count;
             output++) {
            device.last_writer[layer->results[output]] = i;
        }
    }
    return device;
}

model_diff diff_model(const inference *golden, const device_dump *dump, const model_diff *before,
                      arena *memory)
{
    const qx_graph *graph = golden->graph;
    const device_state device = device_at_start(golden, before, memory);
    model_diff diff = {.graph = graph,
                       .sample = before != NULL ? before->sample + 1 : 0,
                       .values = device.values,
                       .inputs = arena_take(memory, graph->inputs.count, sizeof(judgement)),
                       .layers = arena_take(memory, graph->node_count, sizeof(layer_diff))};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const size_t index = (size_t)graph->inputs.values[i];
        device.values[index] = golden->activations[index];
        if (dump->values[index] != NULL) {
            device.values[index] = dump->values[index];
            diff.inputs[i] = compare(inference_tensor(golden, index), dump->values[index]);
            diff.differing_inputs += diff.inputs[i].differing != 0;
        }
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        diff.layers[i] = judge_node(golden, i, dump, &device, memory);
        diff.counts[diff.layers[i].standing]++;
        diff.compared += diff.layers[i].overall.compared;
        diff.missing_outputs += !dump->partial && diff.layers[i].missing != SIZE_MAX;
    }
    explain_layers(&diff, memory);
    return diff;
}

bool model_diff_agrees(const model_diff *diff)
{
    return diff->compared != 0 && diff->missing_outputs == 0 && diff->differing_inputs == 0 &&
           diff->counts[LAYER_WRONG] + diff->counts[LAYER_INHERITS] +
                   diff->counts[LAYER_UNDECIDED] ==
               0;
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
    // A variable's tensor is the file's handle, which holds no values on a device.
    for (size_t i = 0; i < graph->node_count; i++) {
        if (qx_node_copies_variable(&graph->nodes[i])) {
            const qx_node *node = &graph->nodes[i];
            tensors[(qx_node_assigns_variable(node) ? node->outputs : node->inputs).values[0]] =
                (qx_tensor){.type = QX_ABSENT};
        }
    }
    return (device_dump){.count = graph->tensor_count, .tensors = tensors, .partial = partial};
}
