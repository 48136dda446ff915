// The files of samples that --input names.
#include "model_inputs.h"

#include "conformance/layer_calls.h"
#include "conformance/trial.h"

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

void close_inputs(const model_file *model, sample_file *files)
{
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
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
