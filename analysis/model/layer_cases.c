// The cases that a model gives.
#include "analysis/layer_calls.h"

#include "conformance/trial.h"
#include "graph/nodes.h"

typedef struct case_maker {
    const qx_graph *graph;
    const layer_call *layers;
    const gen_request *request;
    case_sink sink;
    void *user;
    size_t sample;
    void **activations;
    arena *memory; // lasts as long as the sample's activations are needed
} case_maker;

// The case on the real activations, whose outputs join them.
static bool give_real(const case_maker *maker, const layer_call *layer, const char *id)
{
    arena memory = {0};
    const qx_call call = layer_call_on(layer, maker->activations, &memory);
    vector_case vector = case_of_call(&call, &memory);
    vector.id = maker->sample == 0 ? arena_print(&memory, "%s/real", id)
                                   : arena_print(&memory, "%s/sample-%zu/real", id, maker->sample);
    vector.why =
        arena_print(&memory, "the model's own activations, for tensor %d", layer->results[0]);
    for (size_t i = 0; i < call.output_count; i++) {
        const qx_tensor *output = &vector.call.outputs[i];
        if (output->data != NULL) {
            maker->activations[layer->results[i]] =
                arena_copy(maker->memory, output->data, qx_tensor_bytes(output), 1);
        }
    }
    const bool wanted = maker->sink(maker->user, &vector);
    arena_clear(&memory);
    return wanted;
}

static bool give_cases_of_layer(const case_maker *maker, size_t index)
{
    const layer_call *layer = &maker->layers[index];
    const qx_node *node = &maker->graph->nodes[index];
    if (qx_node_is_idle(node)) {
        return true;
    }
    if (layer->status == QX_OK && qx_node_copies_variable(node)) {
        maker->activations[layer->results[0]] = maker->activations[layer->sources[0]];
        return true;
    }
    const char *id = layer_id(maker->graph, index, maker->memory);
    qx_reason reason = layer->fault.reason;
    if (layer->status != QX_OK || gen_like_check(&layer->call, &reason) != QX_OK) {
        const char *what = arena_print(maker->memory, "layer %zu (%.100s): %s %s", index,
                                       qx_node_name(node), reason.subject, reason.cause);
        return maker->sample != 0 ||
               maker->sink(maker->user, &(vector_case){.id = id, .unknown = what});
    }
    if (layer_is_fed(layer, maker->activations) && !give_real(maker, layer, id)) {
        return false;
    }
    return maker->sample != 0 ||
           !gen_selects(maker->request, layer->call.op, layer->call.profile) ||
           gen_for_constants(&layer->call, id, maker->request, maker->sink, maker->user);
}

bool layer_cases(const qx_graph *graph, const model_samples *samples, const gen_request *request,
                 case_sink sink, void *user)
{
    arena memory = {0};
    arena of_sample = {0};
    case_maker maker = {.graph = graph,
                        .layers = layer_calls_of(graph, &memory),
                        .request = request,
                        .sink = sink,
                        .user = user,
                        .activations = initial_activations(graph, &of_sample),
                        .memory = &of_sample};
    bool wanted = true;
    for (; wanted && maker.sample < samples->count; maker.sample++) {
        for (size_t i = 0; i < graph->inputs.count; i++) {
            void *data = samples->inputs[maker.sample * graph->inputs.count + i];
            if (data != NULL) {
                maker.activations[graph->inputs.values[i]] = data;
            }
        }
        for (size_t i = 0; wanted && i < graph->node_count; i++) {
            wanted = give_cases_of_layer(&maker, i);
        }
        arena of_next = {0};
        maker.activations = carried_activations(graph, maker.activations, &of_next);
        arena_clear(&of_sample);
        of_sample = of_next;
    }
    arena_clear(&of_sample);
    arena_clear(&memory);
    return wanted;
}
