// Follows unknown values through a graph.
#include "skipped_layers.h"

#include "graph/nodes.h"

#define MOST_ROUNDS 16 // from one sample to the next; then all state is taken for unknown

typedef struct unknowns {
    const qx_graph *graph;
    bool *tensors;
    bool all_state;
    bool state_grew; // in this round
} unknowns;

static bool is_unknown(const unknowns *unknown, int32_t index)
{
    return unknown->tensors[index] ||
           (unknown->all_state && unknown->graph->tensors[index].variable);
}

static bool can_run(const unknowns *unknown, const layer_call *layer)
{
    for (size_t i = 0; layer->status == QX_OK && i < layer->call.input_count; i++) {
        if (layer->sources[i] != QX_NO_INDEX && is_unknown(unknown, layer->sources[i])) {
            return false;
        }
    }
    return layer->status == QX_OK;
}

static void forget(unknowns *unknown, qx_indices list, bool only_state)
{
    for (size_t i = 0; i < list.count; i++) {
        const qx_graph_tensor *tensor = qx_graph_tensor_at(unknown->graph, list, i);
        if (tensor != NULL && (tensor->variable || !only_state)) {
            unknown->state_grew |= tensor->variable && !is_unknown(unknown, list.values[i]);
            unknown->tensors[list.values[i]] = true;
        }
    }
}

static void skip(unknowns *unknown, const qx_node *node)
{
    enum {
        IF = 118,
        WHILE = 119
    };
    forget(unknown, node->outputs, false);
    // Of the operators that qexact has, only some change a variable that they read.
    if (node->op == QX_OP_RESERVED || qx_state_input(node->op, 0) != SIZE_MAX) {
        forget(unknown, node->inputs, true);
    }
    // Another subgraph may assign any resource variable.
    const int32_t code = node->builtin_code;
    if (node->op == QX_OP_RESERVED && !unknown->all_state &&
        (code == IF || code == WHILE || code == QX_CODE_CALL_ONCE ||
         code == QX_CODE_ASSIGN_VARIABLE)) {
        unknown->all_state = unknown->state_grew = true;
    }
}

bool *skipped_layers(const qx_graph *graph, const layer_call *layers, bool carries_state,
                     arena *memory)
{
    bool *skipped = arena_take(memory, graph->node_count, sizeof *skipped);
    unknowns unknown = {graph, arena_take(memory, graph->tensor_count, sizeof(bool)), false, true};
    for (size_t round = 0; unknown.state_grew && (carries_state || round == 0); round++) {
        unknown.all_state |= round == MOST_ROUNDS;
        unknown.state_grew = false;
        for (size_t i = 0; i < graph->node_count; i++) {
            if (!skipped[i] && !can_run(&unknown, &layers[i])) {
                skipped[i] = true;
                skip(&unknown, &graph->nodes[i]);
            }
        }
    }
    return skipped;
}
