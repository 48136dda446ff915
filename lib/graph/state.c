// What a graph's tensors hold before it runs.
#include "core/operations.h"
#include "graph/nodes.h"

_Static_assert(sizeof(void *) <= sizeof(size_t), "a reserved word holds a pointer");

void *qx_first_data(const qx_graph_tensor *tensor)
{
    void *data = NULL;
    memcpy((void *)&data, &tensor->reserved[QX_FIRST_DATA], sizeof data);
    return data;
}

void qx_set_first_data(qx_graph_tensor *tensor, const void *data)
{
    memcpy(&tensor->reserved[QX_FIRST_DATA], (const void *)&data, sizeof data);
}

void *qx_known_data(const qx_graph_tensor *tensor)
{
    if (tensor->storage == QX_STORAGE_CONSTANT) {
        return tensor->tensor.data;
    }
    return tensor->variable ? NULL : qx_first_data(tensor);
}

size_t qx_room_to_fold(const qx_graph_tensor *tensor)
{
    const qx_tensor *held = &tensor->tensor;
    const bool fits = qx_type_in(held->type, QX_WIDE_TYPES)
                          ? held->shape.rank <= 2
                          : held->type == QX_F32 && held->shape.rank <= 1;
    size_t count = 0;
    return fits && tensor->storage == QX_STORAGE_ARENA && !tensor->variable &&
                   qx_element_count(&held->shape, &count) == QX_OK && count <= QX_ATTR_MAX_WORDS
               ? qx_bytes_of(held->type, QX_ATTR_MAX_WORDS)
               : 0;
}

static bool reads_unknown_data(const qx_graph *graph, const qx_node *node)
{
    for (size_t i = 0; i < qx_call_input_count(node); i++) {
        const int32_t index = qx_call_input_index(node, i);
        const qx_graph_tensor *input = qx_graph_tensor_at(graph, (qx_indices){1, &index}, 0);
        if (input != NULL && qx_op_reads_data(node->op, i) && qx_known_data(input) == NULL) {
            return true;
        }
    }
    return false;
}

void qx_forget_unfounded_values(const qx_graph *graph)
{
    for (size_t n = 0; n < graph->node_count; n++) {
        const qx_node *node = &graph->nodes[n];
        for (size_t i = 0; qx_operation_of(node->op) != NULL && i < node->outputs.count; i++) {
            qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, i);
            if (output != NULL && !output->variable && qx_first_data(output) != NULL &&
                reads_unknown_data(graph, node)) {
                qx_set_first_data(output, NULL);
            }
        }
    }
}

void qx_start_variable(const qx_graph_tensor *variable, void *data)
{
    const qx_tensor *tensor = &variable->tensor;
    const size_t count = qx_elements_of(tensor);
    if (count == 0) {
        return;
    }
    if (qx_first_data(variable) != NULL) {
        memcpy(data, qx_first_data(variable), qx_bytes_of(tensor->type, count));
        return;
    }
    memset(data, 0, qx_bytes_of(tensor->type, count));
    if (qx_type_in(tensor->type, QX_INTEGER_TYPES) && tensor->quantization.count == 1) {
        for (size_t i = 0; i < count; i++) {
            qx_store_element(tensor->type, data, i, qx_zero_point_of(tensor, 0));
        }
    }
}
