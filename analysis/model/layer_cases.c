// The cases that a model gives.
#include "analysis/layer_calls.h"

#include "conformance/trial.h"
#include "graph/nodes.h"

static bool give_unknown(const char *id, const char *what, case_sink sink, void *user)
{
    return sink(user, &(vector_case){.id = id, .unknown = what});
}

// The case on the real activations, whose outputs join them.
static bool give_real(const layer_call *layer, const char *id, void **activations, arena *lasting,
                      case_sink sink, void *user)
{
    arena memory = {0};
    const qx_call call = layer_call_on(layer, activations, &memory);
    vector_case vector = case_of_call(&call, &memory);
    vector.id = arena_print(&memory, "%s/real", id);
    vector.why =
        arena_print(&memory, "the model's own activations, for tensor %d", layer->results[0]);
    for (size_t i = 0; i < call.output_count; i++) {
        const qx_tensor *output = &vector.call.outputs[i];
        if (output->data != NULL) {
            activations[layer->results[i]] =
                arena_copy(lasting, output->data, qx_tensor_bytes(output), 1);
        }
    }
    const bool wanted = sink(user, &vector);
    arena_clear(&memory);
    return wanted;
}

bool layer_cases(const qx_graph *graph, void *const *activations, const gen_request *request,
                 case_sink sink, void *user)
{
    arena memory = {0};
    const layer_call *layers = layer_calls_of(graph, &memory);
    void **values = (void **)arena_copy(&memory, (const void *)activations, graph->tensor_count,
                                        sizeof *values);
    bool wanted = true;
    for (size_t i = 0; wanted && i < graph->node_count; i++) {
        const layer_call *layer = &layers[i];
        if (qx_node_is_idle(&graph->nodes[i])) {
            continue;
        }
        if (layer->status == QX_OK && qx_node_copies_variable(&graph->nodes[i])) {
            values[layer->results[0]] = values[layer->sources[0]];
            continue;
        }
        const char *id = layer_id(graph, i, &memory);
        qx_reason reason = layer->fault.reason;
        if (layer->status != QX_OK || gen_like_check(&layer->call, &reason) != QX_OK) {
            const char *what =
                arena_print(&memory, "layer %zu (%.100s): %s %s", i, qx_node_name(&graph->nodes[i]),
                            reason.subject, reason.cause);
            wanted = give_unknown(id, what, sink, user);
            continue;
        }
        if (layer_is_fed(layer, values)) {
            wanted = give_real(layer, id, values, &memory, sink, user);
        }
        if (wanted && gen_selects(request, layer->call.op, layer->call.profile)) {
            wanted = gen_for_constants(&layer->call, id, request, sink, user);
        }
    }
    arena_clear(&memory);
    return wanted;
}
