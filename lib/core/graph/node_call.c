// The call that a node stands for.
#include "core/graph.h"
#include "core/layers.h"
#include "core/names.h"

#include <float.h>

static bool has_list_input(const qx_node *node)
{
    return node->inputs.count == 2 &&
           (node->op == QX_OP_MEAN || node->op == QX_OP_PAD || node->op == QX_OP_TRANSPOSE);
}

size_t qx_call_input_count(const qx_node *node)
{
    const bool has_shape_input = node->op == QX_OP_RESHAPE && node->inputs.count == 2;
    return has_shape_input || has_list_input(node) ? 1 : node->inputs.count;
}

static qx_status take_list(const qx_graph *graph, int32_t at, qx_attrs *attrs, qx_fault *fault)
{
    const qx_node *node = &graph->nodes[at];
    qx_list *list = &attrs->perm;
    const char *subject = "perm";
    if (node->op != QX_OP_TRANSPOSE) {
        list = node->op == QX_OP_MEAN ? &attrs->axes : &attrs->paddings;
        subject = node->op == QX_OP_MEAN ? "axes" : "paddings";
    }
    const int32_t index = node->inputs.values[1];
    QX_TRY(qx_check_indices(graph, (qx_indices){1, &index}, at, fault));
    const qx_tensor *given = &graph->tensors[index].tensor;
    size_t count = 0;
    if (!qx_type_in(given->type, QX_WIDE_TYPES) ||
        qx_element_count(&given->shape, &count) != QX_OK || count > QX_COUNT_OF(list->values)) {
        return qx_blame(fault, QX_ERROR_ATTRIBUTE, at, index, subject,
                        "must be at most 16 integers of type i32 or i64");
    }
    if (count != 0 &&
        (graph->tensors[index].storage != QX_STORAGE_CONSTANT || given->data == NULL)) {
        return qx_blame(fault, QX_UNSUPPORTED, at, index, subject, "must be constant");
    }
    *list = (qx_list){.count = count};
    for (size_t i = 0; i < count; i++) {
        const int64_t value = qx_load_element(given->type, given->data, i);
        if (value < INT32_MIN || value > INT32_MAX) {
            return qx_blame(fault, QX_ERROR_ATTRIBUTE, at, index, subject, "must fit 32 bits");
        }
        // A call's perm counts from the front; a model's may count from the back.
        const bool from_back = node->op == QX_OP_TRANSPOSE && value < 0;
        list->values[i] = (int32_t)(from_back ? value + (int64_t)count : value);
    }
    return QX_OK;
}

static qx_status check_node(const qx_graph *graph, int32_t at, qx_fault *fault)
{
    const qx_node *node = &graph->nodes[at];
    if (node->lacking != NULL) {
        return qx_blame(fault, QX_UNSUPPORTED, at, QX_NO_INDEX, "operator", node->lacking);
    }
    if ((node->inputs.values == NULL && node->inputs.count != 0) ||
        (node->attrs != NULL && node->attrs->size < sizeof(qx_attrs))) {
        return qx_blame(fault, QX_ERROR_ARGUMENT, at, QX_NO_INDEX, "node", "wasn't set up");
    }
    for (size_t i = 0; i < qx_call_input_count(node); i++) {
        if (node->inputs.values[i] != QX_NO_INDEX) {
            QX_TRY(qx_check_indices(graph, (qx_indices){1, &node->inputs.values[i]}, at, fault));
        }
    }
    return qx_check_indices(graph, node->outputs, at, fault);
}

static void copy_tensors(const qx_graph *graph, qx_indices list, size_t count, qx_tensor *copies)
{
    for (size_t i = 0; i < count; i++) {
        const qx_graph_tensor *tensor = qx_graph_tensor_at(graph, list, i);
        copies[i] = tensor != NULL ? tensor->tensor : (qx_tensor){.type = QX_ABSENT};
    }
}

// Where a bias's scale is checked against the others, the runtimes take a missing one as 0. A call
// needs a positive one.
static void give_bias_a_scale(const qx_call *call, qx_tensor *inputs)
{
    static const float next_to_zero = FLT_MIN;
    if (qx_op_is_weighted(call->op) && call->output_count == 1 && qx_bias_of(call) != NULL &&
        inputs[2].quantization.count == 0 && qx_has_per_tensor_multiplier(call)) {
        inputs[2].quantization = (qx_quantization){.count = 1, .scales = &next_to_zero};
    }
}

qx_status qx_node_call(const qx_graph *graph, size_t index, qx_call *call, qx_attrs *attrs,
                       qx_tensor *tensors, size_t capacity, qx_fault *fault)
{
    static const qx_attrs defaults = QX_ATTRS_INIT;
    QX_TRY(qx_check_graph_frame(graph, fault));
    if (index >= graph->node_count || call == NULL || attrs == NULL || tensors == NULL) {
        return qx_blame(fault, QX_ERROR_ARGUMENT, QX_NO_INDEX, QX_NO_INDEX, "an argument",
                        "is null or out of range");
    }
    const qx_node *node = &graph->nodes[index];
    QX_TRY(check_node(graph, (int32_t)index, fault));
    const size_t inputs = qx_call_input_count(node);
    if (capacity < inputs || capacity - inputs < node->outputs.count) {
        return qx_blame(fault, QX_ERROR_MEMORY, (int32_t)index, QX_NO_INDEX, "node",
                        "has more tensors than there is room for");
    }
    qx_attrs taken = node->attrs != NULL ? *node->attrs : defaults;
    if (has_list_input(node)) {
        QX_TRY(take_list(graph, (int32_t)index, &taken, fault));
    }
    *attrs = taken;
    copy_tensors(graph, node->inputs, inputs, tensors);
    copy_tensors(graph, node->outputs, node->outputs.count, tensors + inputs);
    *call = (qx_call){
        .size = sizeof *call,
        .op = node->op,
        .profile = node->profile,
        .attrs = attrs,
        .input_count = inputs,
        .inputs = tensors,
        .output_count = node->outputs.count,
        .outputs = tensors + inputs,
    };
    give_bias_a_scale(call, tensors);
    return QX_OK;
}
