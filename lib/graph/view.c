// Looking at a graph's tensors and nodes.
#include "core/layers.h"
#include "core/sized.h"
#include "graph/nodes.h"

qx_graph_tensor *qx_graph_tensor_at(const qx_graph *graph, qx_indices list, size_t position)
{
    if (graph == NULL || graph->tensors == NULL || list.values == NULL || position >= list.count) {
        return NULL;
    }
    const int32_t index = list.values[position];
    if (index == QX_SCRATCH_INDEX) {
        return (qx_graph_tensor *)&graph->scratch;
    }
    return index >= 0 && (size_t)index < graph->tensor_count ? &graph->tensors[index] : NULL;
}

qx_graph_tensor *qx_graph_variable_at(const qx_graph *graph, qx_indices list, size_t position)
{
    qx_graph_tensor *tensor = qx_graph_tensor_at(graph, list, position);
    return tensor != NULL && tensor->variable ? tensor : NULL;
}

void qx_make_dynamic(qx_graph_tensor *tensor)
{
    if (tensor != NULL && tensor->storage != QX_STORAGE_DYNAMIC) {
        tensor->storage = QX_STORAGE_DYNAMIC;
        tensor->tensor.data = NULL;
    }
}

bool qx_node_is_hybrid(const qx_graph *graph, const qx_node *node)
{
    if (node == NULL || !qx_op_is_weighted(node->op)) {
        return false;
    }
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const qx_graph_tensor *filter = qx_graph_tensor_at(graph, node->inputs, 1);
    return input != NULL && filter != NULL && input->tensor.type == QX_F32 &&
           qx_type_in(filter->tensor.type, QX_BYTE_TYPES);
}

qx_graph *qx_widen_graph(const qx_graph *graph, qx_graph *room, qx_fault *fault)
{
    qx_graph *whole = QX_WIDEN(qx_graph, graph, room);
    if (whole == NULL || graph->tensor_count > INT32_MAX || graph->node_count >= INT32_MAX ||
        (graph->tensors == NULL && graph->tensor_count != 0) ||
        (graph->nodes == NULL && graph->node_count != 0)) {
        (void)qx_blame(fault, QX_ERROR_ARGUMENT, QX_NO_INDEX, QX_NO_INDEX, "graph",
                       "wasn't set up");
        return NULL;
    }
    return whole;
}

qx_status qx_check_indices(const qx_graph *graph, qx_indices list, int32_t node, qx_fault *fault)
{
    for (size_t i = 0; i < list.count; i++) {
        const qx_graph_tensor *tensor = qx_graph_tensor_at(graph, list, i);
        if (tensor == NULL || tensor == &graph->scratch) {
            return qx_blame(fault, QX_ERROR_ARGUMENT, node, QX_NO_INDEX, "a tensor's index",
                            "is out of range");
        }
        if (tensor->lacking != NULL) {
            return qx_blame(fault, QX_UNSUPPORTED, node, list.values[i], "tensor", tensor->lacking);
        }
    }
    return QX_OK;
}
