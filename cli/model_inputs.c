// The files of samples that --input names.
#include "model_inputs.h"

#include <inttypes.h>

#include "analysis/layer_calls.h"
#include "conformance/trial.h"

// A model with a float input quantizes it in a layer of its own.
static qx_tensor encoding_of(const qx_graph *graph, const qx_graph_tensor *input)
{
    for (size_t i = 0; input->tensor.type == QX_F32 && i < graph->node_count; i++) {
        const qx_node *node = &graph->nodes[i];
        const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
        if (node->op == QX_OP_QUANTIZE && qx_graph_tensor_at(graph, node->inputs, 0) == input &&
            output != NULL && output->lacking == NULL &&
            qx_elements_of(&output->tensor) == qx_elements_of(&input->tensor)) {
            return output->tensor;
        }
    }
    return input->tensor;
}

sample_file *open_inputs(const arguments *given, const model_file *model, bool only_one)
{
    const qx_graph *graph = &model->graph;
    const size_t count = graph->inputs.count;
    if (count == 0 || argument_nth(given, "--input", count - 1) == NULL ||
        argument_nth(given, "--input", count) != NULL) {
        fail("%s: has %zu input%s; give --input once for each, in the model's order", model->path,
             count, count == 1 ? "" : "s");
    }
    const qx_types raw_types = QX_ACTIVATION_TYPES | QX_WIDE_TYPES | QX_FLOAT_TYPES;
    sample_file *files = arena_take(given->memory, count, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const qx_graph_tensor *input = qx_graph_tensor_at(graph, graph->inputs, i);
        if (input == NULL || input->lacking != NULL || input->storage == QX_STORAGE_CONSTANT) {
            fail("%s: input %zu is of a kind that qx can't fill", model->path, i);
        }
        const sample_request asked = {
            .path = argument_nth(given, "--input", i),
            .input = input->tensor,
            .encoding = encoding_of(graph, input),
            .raw_type = argument_type(given, "--input-type", raw_types, QX_ABSENT),
            .profile = model->input_profile,
            .only_one = only_one,
        };
        problem trouble;
        if (!samples_open(&files[i], &asked, given->memory, &trouble)) {
            fail("%s", trouble.text);
        }
        if (files[i].count != files[0].count) {
            fail("%s: has %zu samples, but %s has %zu", files[i].asked.path, files[i].count,
                 files[0].asked.path, files[0].count);
        }
    }
    return files;
}

void read_sample(const model_file *model, sample_file *files, void *const *activations)
{
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        problem trouble;
        if (!samples_next(&files[i], activations[model->graph.inputs.values[i]], &trouble)) {
            fail("%s", trouble.text);
        }
    }
}

static void tell_losses(const sample_file *file)
{
    if (file->clamped == 0 && file->nans == 0) {
        return;
    }
    fputs("qx: note: ", stderr);
    print_as_text(stderr, file->asked.path);
    fprintf(stderr,
            ": of %" PRIu64 " values, %" PRIu64 " clamped to the input's range, %" PRIu64 " NaN\n",
            (uint64_t)file->count * qx_elements_of(&file->stored), file->clamped, file->nans);
}

void close_inputs(const model_file *model, sample_file *files)
{
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        tell_losses(&files[i]);
        samples_close(&files[i]);
    }
}

void **activations_at_start(const arguments *given, const model_file *model, uint64_t seed)
{
    const qx_graph *graph = &model->graph;
    void **activations = constants_of(graph, given->memory);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const qx_graph_tensor *input = qx_graph_tensor_at(graph, graph->inputs, i);
        if (input != NULL && input->lacking == NULL && input->storage != QX_STORAGE_CONSTANT) {
            qx_tensor filled = input->tensor;
            filled.data = arena_take(given->memory, qx_tensor_bytes(&filled), 1);
            gen_any_values(&filled, seed, arena_print(given->memory, "input %zu", i));
            activations[graph->inputs.values[i]] = filled.data;
        }
    }
    if (argument_given(given, "--input")) {
        sample_file *files = open_inputs(given, model, true);
        read_sample(model, files, activations);
        close_inputs(model, files);
    }
    return activations;
}
