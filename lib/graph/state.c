// What a graph's tensors hold before it runs.
#include "core/elements.h"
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
