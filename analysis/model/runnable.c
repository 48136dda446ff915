// Says what keeps a model from running.
#include <qexact/shape.h>
#include <string.h>

#include "analysis/layer_calls.h"
#include "analysis/model_file.h"
#include "core/elements.h"
#include "graph/nodes.h"

#define MAX_TENSOR_BYTES ((uint64_t)1 << 30) // of all that aren't constant, together
#define MAX_KINDS_NAMED 256
#define MAX_LAYERS_NAMED 8

typedef struct lacking_kind {
    const char *name;
    const char *cause; // "" if it is the operator itself
    const char *layers;
    size_t count;
} lacking_kind;

static bool is_about_compression(const char *lacking)
{
    return lacking != NULL && strstr(lacking, "compressed") != NULL;
}

static const char *cause_of(const qx_graph *graph, size_t index, const layer_call *layer,
                            arena *memory)
{
    const qx_node *node = &graph->nodes[index];
    if (node->op == QX_OP_RESERVED) {
        return strcmp(node->lacking, QX_LACKS_OPERATOR) != 0
                   ? arena_print(memory, ": it %s", node->lacking)
                   : "";
    }
    if (layer->status != QX_UNSUPPORTED && qx_node_is_hybrid(graph, node)) {
        return ": float activations with integer weights";
    }
    const int32_t first = qx_call_input_index(node, 0);
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, (qx_indices){1, &first}, 0);
    const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
    const char *types = layer->status == QX_ERROR_TYPE && input != NULL && output != NULL
                            ? arena_print(memory, ", %s to %s", qx_type_name(input->tensor.type),
                                          qx_type_name(output->tensor.type))
                            : "";
    return arena_print(memory, "%s: %s %s", types, layer->fault.reason.subject,
                       layer->fault.reason.cause);
}

const char *lacking_operators(const model_file *model, arena *memory)
{
    const layer_call *layers = layer_calls_of(&model->graph, memory);
    lacking_kind kinds[MAX_KINDS_NAMED + 1] = {{0}};
    for (size_t i = 0; i < model->graph.node_count; i++) {
        if (layers[i].status == QX_OK) {
            continue;
        }
        const char *name = qx_node_name(&model->graph.nodes[i]);
        const char *cause = cause_of(&model->graph, i, &layers[i], memory);
        lacking_kind *kind = kinds;
        while (kind->count != 0 && kind < kinds + MAX_KINDS_NAMED &&
               (strcmp(kind->name, name) != 0 || strcmp(kind->cause, cause) != 0)) {
            kind++;
        }
        if (kind->count++ == 0) {
            *kind = (lacking_kind){name, cause, arena_print(memory, "%zu", i), 1};
        } else if (kind->count <= MAX_LAYERS_NAMED) {
            kind->layers = arena_print(memory, "%s, %zu", kind->layers, i);
        }
    }
    const char *text = NULL;
    for (const lacking_kind *kind = kinds; kind < kinds + MAX_KINDS_NAMED && kind->count; kind++) {
        text = arena_print(memory, "%s%s%.100s (layer%s %s%s%s)", text != NULL ? text : "",
                           text != NULL ? ", " : "", kind->name, kind->count > 1 ? "s" : "",
                           kind->layers, kind->count > MAX_LAYERS_NAMED ? " and more" : "",
                           kind->cause);
    }
    return kinds[MAX_KINDS_NAMED].count != 0 ? arena_print(memory, "%s, and others", text) : text;
}

// Those that qexact has, although they give floats.
static bool computes_on_codes(const qx_graph *graph, const qx_node *node)
{
    const qx_operation *row = qx_operation_of(node->op);
    if (row == NULL || !qx_type_in(QX_F32, row->outputs[0].types)) {
        return false;
    }
    return row->is_conversion || (node->lacking == NULL && qx_node_is_hybrid(graph, node));
}

bool check_quantized(const model_file *model, const char *lacking, problem *trouble)
{
    const qx_graph *graph = &model->graph;
    if (graph->node_count == 0) {
        return PROBLEM(trouble, "%s: has no layers", model->path);
    }
    if (lacking == NULL) {
        return true;
    }
    bool has_floats = false;
    bool hybrid = false;
    for (size_t i = 0; i < graph->node_count; i++) {
        const qx_graph_tensor *output = qx_graph_tensor_at(graph, graph->nodes[i].outputs, 0);
        if (output != NULL && qx_type_in(output->tensor.type, QX_ACTIVATION_TYPES)) {
            return true;
        }
        has_floats = has_floats || (output != NULL && !computes_on_codes(graph, &graph->nodes[i]) &&
                                    qx_type_in(output->tensor.type, QX_FLOAT_TYPES));
        hybrid = hybrid || qx_node_is_hybrid(graph, &graph->nodes[i]);
    }
    for (size_t i = 0; has_floats && i < graph->tensor_count; i++) {
        if (is_about_compression(graph->tensors[i].lacking)) {
            return PROBLEM(
                trouble,
                "%s: is a float model whose tensor %zu %s, and qx computes integer ones with "
                "plain weights",
                model->path, i, graph->tensors[i].lacking);
        }
    }
    if (has_floats) {
        return PROBLEM(
            trouble,
            "%s: is a float model%s, and qx computes integer ones; convert it with full integer "
            "quantization (a representative data set)",
            model->path, hybrid ? " with quantized weights" : "");
    }
    return true;
}

bool check_modest_tensors(const model_file *model, problem *trouble)
{
    uint64_t total = 0;
    for (size_t i = 0; i < model->graph.tensor_count; i++) {
        const qx_graph_tensor *each = &model->graph.tensors[i];
        size_t bytes = 0;
        if (each->lacking != NULL || each->storage == QX_STORAGE_CONSTANT) {
            continue;
        }
        if (qx_byte_count(each->tensor.type, &each->tensor.shape, &bytes) != QX_OK ||
            bytes > MAX_TENSOR_BYTES - total) {
            return PROBLEM(trouble,
                           "%s: tensor %zu takes the activations beyond the limit of %zu MiB",
                           model->path, i, (size_t)(MAX_TENSOR_BYTES >> 20));
        }
        total += bytes;
    }
    return true;
}

static bool has_start(const qx_graph_tensor *tensor)
{
    return tensor->variable && tensor->lacking == NULL;
}

// A sample would overwrite the state that the one before it left.
static bool check_inputs_are_no_state(const model_file *model, arena *memory, problem *trouble)
{
    const qx_graph *graph = &model->graph;
    const qx_indices results = results_of(graph, layer_calls_of(graph, memory), NULL, memory);
    bool *written = arena_take(memory, graph->tensor_count, sizeof *written);
    for (size_t i = 0; i < results.count; i++) {
        written[results.values[i]] = true;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (written[graph->inputs.values[i]]) {
            return PROBLEM(trouble, "%s: tensor %d is both an input and a layer's state",
                           model->path, graph->inputs.values[i]);
        }
    }
    return true;
}

static bool check_order(const model_file *model, arena *memory, problem *trouble)
{
    const qx_graph *graph = &model->graph;
    bool *written = arena_take(memory, graph->tensor_count, sizeof *written);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        written[i] = graph->tensors[i].storage == QX_STORAGE_CONSTANT;
    }
    // The model's inputs come before the first layer, and its outputs after the last.
    for (size_t step = 0; step <= graph->node_count + 1; step++) {
        const qx_node ends = {.inputs = step == 0 ? (qx_indices){0} : graph->outputs,
                              .outputs = step == 0 ? graph->inputs : (qx_indices){0}};
        const qx_node *node =
            step == 0 || step > graph->node_count ? &ends : &graph->nodes[step - 1];
        for (size_t i = 0; i < node->inputs.count; i++) {
            const int32_t index = node->inputs.values[i];
            const bool unknown =
                node != &ends && index >= 0 && graph->tensors[index].lacking != NULL;
            if (index < 0 ? node == &ends
                          : !written[index] && !has_start(&graph->tensors[index]) && !unknown) {
                return PROBLEM(trouble, "%s: tensor %d is read before anything writes it",
                               model->path, index);
            }
        }
        for (size_t i = 0; i < node->outputs.count; i++) {
            const int32_t index = node->outputs.values[i];
            if (index < 0 || (written[index] && !qx_node_assigns_variable(node)) ||
                (node == &ends && graph->tensors[index].lacking != NULL)) {
                return PROBLEM(
                    trouble,
                    "%s: tensor %d can't be written: it is missing, constant, written twice or of "
                    "a kind that qx lacks",
                    model->path, index);
            }
            written[index] = true;
        }
    }
    return true;
}

bool check_nothing_lacks(const model_file *model, arena *memory, problem *trouble)
{
    const char *lacking = lacking_operators(model, memory);
    if (!check_quantized(model, lacking, trouble)) {
        return false;
    }
    if (lacking != NULL) {
        return PROBLEM(
            trouble,
            "%s: has operators that qx doesn't support: %s; qx run --dump, diff, inspect, lint and "
            "gen serve the other layers",
            model->path, lacking);
    }
    return true;
}

bool check_well_formed(const model_file *model, arena *memory, problem *trouble)
{
    return check_order(model, memory, trouble) && check_inputs_are_no_state(model, memory, trouble);
}
