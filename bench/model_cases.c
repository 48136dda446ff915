// Finds and loads the models.
#include "model_cases.h"

#include <unistd.h>

#include "base/whole_file.h"
#include "buffers.h"
#include "core/layers.h"
#include "core/names.h"

static const char *const published[] = {"kws_ref_model", "vww_96_int8", "pretrainedResnet_quant",
                                        "ad01_int8"};

static const size_t max_file_bytes = (size_t)256 << 20;

double node_work(const qx_graph *graph, size_t index)
{
    const qx_node *node = &graph->nodes[index];
    const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
    const qx_graph_tensor *filter = qx_graph_tensor_at(graph, node->inputs, 1);
    const double elements = output != NULL ? (double)qx_elements_of(&output->tensor) : 0;
    if (!qx_op_is_weighted(node->op) || filter == NULL || elements == 0) {
        return elements;
    }
    const size_t channels = filter->tensor.shape.dims[qx_op_is(node->op, QX_CHANNELWISE) ? 3 : 0];
    // A window that scatters is taken once for each pixel of the input, and not of the output.
    const int32_t *stride = node->attrs != NULL ? node->attrs->stride : qx_default_attrs.stride;
    const double spread = qx_op_is(node->op, QX_SCATTERS) ? (double)stride[0] * stride[1] : 1;
    return 2 * elements / spread * (double)qx_elements_of(&filter->tensor) / (double)channels;
}

static workload build_model(const void *recipe, arena *memory)
{
    (void)memory;
    return *(const workload *)recipe;
}

static bool read_graph(const char *path, qx_graph *graph, arena *memory, problem *trouble)
{
    file_bytes file;
    if (!whole_file_read(path, max_file_bytes, memory, &file, trouble)) {
        return false;
    }
    size_t needed = 0;
    qx_fault fault = {0};
    graph->size = sizeof *graph;
    if (qx_tflite_memory_needed(file.data, file.size, &needed, &fault) != QX_OK ||
        qx_tflite_read(graph, file.data, file.size, arena_take(memory, needed, 1), needed,
                       &fault) != QX_OK) {
        return PROBLEM(trouble, "%s: %s %s", path, fault.reason.subject, fault.reason.cause);
    }
    return (graph->inputs.count == 1 && graph->outputs.count == 1) ||
           PROBLEM(trouble, "%s: the model must have one input and one output", path);
}

static bool read_input(const char *path, qx_tensor *input, arena *memory, problem *trouble)
{
    file_bytes file;
    if (!whole_file_read(path, max_file_bytes, memory, &file, trouble)) {
        return false;
    }
    if (file.size != tensor_bytes(input)) {
        return PROBLEM(trouble, "%s: has %zu bytes, but the model's input takes %zu", path,
                       file.size, tensor_bytes(input));
    }
    input->data = memcpy(input_buffer(memory, file.size), file.data, file.size);
    return true;
}

// A model that isn't there is left out.
static bool add_model(case_list *list, const char *folder, const char *name, problem *trouble)
{
    arena *memory = &list->memory;
    const char *path = arena_print(memory, "%s/%s.tflite", folder, name);
    if (access(path, F_OK) != 0) {
        return true;
    }
    qx_graph *graph = arena_take(memory, 1, sizeof *graph);
    if (!read_graph(path, graph, memory, trouble)) {
        return false;
    }
    qx_tensor *ends = arena_take(memory, 2, sizeof *ends);
    ends[0] = qx_graph_tensor_at(graph, graph->inputs, 0)->tensor;
    ends[1] = qx_graph_tensor_at(graph, graph->outputs, 0)->tensor;
    workload *load = arena_take(memory, 1, sizeof *load);
    *load = (workload){
        .call = {.input_count = 1, .inputs = &ends[0], .output_count = 1, .outputs = &ends[1]},
        .unit = "GOP/s",
        .model = graph,
    };
    for (size_t i = 0; i < graph->node_count; i++) {
        load->work += node_work(graph, i);
    }
    case_list_add(
        list, (bench_case){arena_print(memory, "model/%s", name), "scalar", build_model, load, 0});
    return read_input(arena_print(memory, "%s/%s.input.bin", folder, name), &ends[0], memory,
                      trouble);
}

bool add_model_cases(case_list *list, const char *folder, problem *trouble)
{
    if (!add_model(list, SOURCE_DIR "/conformance/models", "sample", trouble)) {
        return false;
    }
    const size_t before = list->count;
    for (size_t i = 0; i < QX_COUNT_OF(published); i++) {
        if (!add_model(list, folder != NULL ? folder : SOURCE_DIR "/../shared/models", published[i],
                       trouble)) {
            return false;
        }
    }
    return folder == NULL || list->count > before ||
           PROBLEM(trouble, "--models %s: has no %s.tflite, nor any other model of the benchmark",
                   folder, published[0]);
}
