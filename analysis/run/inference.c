// Runs a whole model.
#include "analysis/inference.h"

#include "base/capture.h"
#include "explain/describe.h"
#include "graph/nodes.h"
#include "ref/ref.h"
#include "skipped_layers.h"

qx_tensor inference_tensor(const inference *run, size_t index)
{
    qx_tensor tensor = run->graph->tensors[index].tensor;
    tensor.data = run->activations[index];
    return tensor;
}

static void keep(const inference *run, qx_indices list)
{
    for (size_t i = 0; i < list.count; i++) {
        const qx_tensor *planned = &run->graph->tensors[list.values[i]].tensor;
        memmove(run->activations[list.values[i]], planned->data, qx_tensor_bytes(planned));
    }
}

static void keep_outputs_of(void *user, const qx_graph *graph, size_t node)
{
    (void)graph;
    const inference *run = user;
    keep(run, (qx_indices){run->layers[node].call.output_count, run->layers[node].results});
}

static bool plan(inference *run, bool keeps_all)
{
    qx_model *model = &run->model;
    *model = (qx_model){.size = sizeof *model,
                        .graph = run->graph,
                        .observer = keeps_all ? keep_outputs_of : NULL,
                        .user = run};
    qx_status status = qx_model_prepare(&run->library.context, model);
    if (status == QX_ERROR_MEMORY) {
        model->memory_size = model->memory_needed;
        model->memory = arena_take(run->memory, model->memory_size, 1);
        status = qx_model_prepare(&run->library.context, model);
    }
    run->fault = model->fault;
    return status == QX_OK;
}

static void make_room(const inference *run, qx_indices list)
{
    for (size_t i = 0; i < list.count; i++) {
        const size_t bytes = qx_tensor_bytes(&run->graph->tensors[list.values[i]].tensor);
        if (run->activations[list.values[i]] == NULL) {
            run->activations[list.values[i]] = arena_take(run->memory, bytes, 1);
        }
    }
}

static void choose_layers(inference *run, bool carries_state)
{
    run->skipped = skipped_layers(run->graph, run->layers, carries_state, run->memory);
    run->partial = memchr(run->skipped, true, run->graph->node_count) != NULL;
    run->results = results_of(run->graph, run->layers, run->skipped, run->memory);
    make_room(run, run->results);
}

void inference_forgo_state(inference *run)
{
    choose_layers(run, false);
}

static void lay_out(inference *run, qx_graph *graph, arena *memory)
{
    *run = (inference){.graph = graph,
                       .layers = layer_calls_of(graph, memory),
                       .activations = initial_activations(graph, memory),
                       .memory = memory};
    make_room(run, graph->inputs);
    choose_layers(run, true);
}

bool inference_open(inference *run, qx_graph *graph, candidate *tested, bool keeps_all,
                    arena *memory)
{
    lay_out(run, graph, memory);
    const bool is_library =
        tested != NULL && tested->built_in && strcmp(tested->name, ref_port.name) != 0;
    // The library plans only whole models.
    run->tested =
        tested != NULL && (!tested->built_in || (is_library && run->partial)) ? tested : NULL;
    problem unused;
    run->planned =
        is_library && !run->partial && builtin_port_open(&run->library, tested->name, &unused);
    return !run->planned || plan(run, keeps_all);
}

bool inference_copy(inference *copy, const inference *original)
{
    // Planning writes to the graph, so each plan needs its own.
    arena *memory = original->memory;
    qx_graph *graph = arena_copy(memory, original->graph, 1, sizeof *graph);
    graph->tensors =
        arena_copy(memory, graph->tensors, graph->tensor_count, sizeof *graph->tensors);
    graph->nodes = arena_copy(memory, graph->nodes, graph->node_count, sizeof *graph->nodes);
    lay_out(copy, graph, memory);
    copy->planned = true;
    copy->library.context = original->library.context;
    (void)qx_context_set_threads(&copy->library.context, NULL, NULL, 1);
    return plan(copy, false);
}

static bool invoke(inference *run)
{
    const qx_graph *graph = run->graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const qx_tensor *input = &graph->tensors[graph->inputs.values[i]].tensor;
        memcpy(input->data, run->activations[graph->inputs.values[i]], qx_tensor_bytes(input));
    }
    if (qx_model_invoke(&run->library.context, &run->model) != QX_OK) {
        run->fault = run->model.fault;
        return false;
    }
    keep(run, graph->outputs);
    return true;
}

// Fills `outputs` with the candidate's. False, with the reason in run->fault, if it gives none.
static bool ask_candidate(inference *run, const vector_case *vector, void **outputs, arena *memory)
{
    const answer given = run->tested->ask(run->tested, vector, memory);
    bool whole = given.transport_status == VERDICT_PASS && given.found.status == QX_OK;
    for (size_t i = 0; i < vector->call.output_count; i++) {
        outputs[i] = whole ? given.outputs[i] : NULL;
        whole = whole && outputs[i] != NULL;
    }
    if (whole) {
        if (given.found.misdeed == QX_MISDEED_NONE) {
            return true;
        }
        // A trial stops at the first misdeed, so any of them may hide unwritten outputs.
        capture words;
        describe_headline(
            capture_start(&words),
            &(result){.vector = vector, .given = &given, .judged = judge(vector, &given)});
        run->fault.reason =
            (qx_reason){"the port's output can't be used:", capture_end(&words, run->memory)};
        return false;
    }
    const char *what = given.transport_status != VERDICT_PASS ? verdict_name(given.transport_status)
                                                              : qx_status_name(given.found.status);
    const bool lacks_release = vector->call.profile == QX_PROFILE_TFLM_F64 &&
                               judge(vector, &given).outcome == VERDICT_UNSUPPORTED;
    run->fault.reason = (qx_reason){
        "the port gives no output:",
        arena_print(run->memory, "%s%s%s%s", what, given.detail != NULL ? ", " : "",
                    given.detail != NULL ? given.detail : "",
                    lacks_release ? " (asked in tflm-f64; if it has only tflm, give --profile tflm)"
                                  : "")};
    return false;
}

static bool run_layer(inference *run, size_t index)
{
    arena memory = {0};
    const layer_call *layer = &run->layers[index];
    run->fault = (qx_fault){
        .reason = {"the layer", "is refused"}, .node = (int32_t)index, .tensor = QX_NO_INDEX};
    qx_call call = layer_call_on(layer, run->activations, &memory);
    call.reason = &run->fault.reason;
    vector_case vector = case_of_call(&call, &memory);
    vector.call.reason = NULL;
    vector.id = layer_id(run->graph, index, &memory);
    void **outputs = (void **)arena_take(&memory, call.output_count, sizeof *outputs);
    for (size_t i = 0; i < call.output_count; i++) {
        outputs[i] = vector.call.outputs[i].data;
    }
    // Keeping a variable is the interpreter's work, and not a port's.
    const bool asks = run->tested != NULL && !qx_node_copies_variable(&run->graph->nodes[index]);
    const bool good =
        vector.error == QX_OK && (!asks || ask_candidate(run, &vector, outputs, &memory));
    for (size_t i = 0; good && i < call.output_count; i++) {
        memcpy(run->activations[layer->results[i]], outputs[i], qx_tensor_bytes(&call.outputs[i]));
    }
    arena_clear(&memory);
    return good;
}

bool inference_run(inference *run)
{
    if (run->planned) {
        return invoke(run);
    }
    for (size_t i = 0; i < run->graph->node_count; i++) {
        if (!run->skipped[i] && !qx_node_is_idle(&run->graph->nodes[i]) && !run_layer(run, i)) {
            return false;
        }
    }
    return true;
}

void inference_reset(inference *run)
{
    for (size_t i = 0; i < run->graph->tensor_count; i++) {
        const qx_graph_tensor *each = &run->graph->tensors[i];
        if (each->variable && each->lacking == NULL && each->storage != QX_STORAGE_CONSTANT) {
            qx_start_variable(each, run->activations[i]);
        }
    }
    if (run->planned) {
        (void)qx_model_reset(&run->model);
    }
}

qx_tensor inference_output(const inference *run, size_t position)
{
    return inference_tensor(run, (size_t)run->graph->outputs.values[position]);
}
