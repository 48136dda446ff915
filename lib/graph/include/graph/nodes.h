// What the reader, the graph and the planner share.
#ifndef QX_GRAPH_NODES_H
#define QX_GRAPH_NODES_H

#include <qexact/graph.h>

#include "core/checks.h"

// What the .tflite reader saw that some runtime doesn't follow, for qx lint. A node keeps these
// bits in reserved[QX_QUIRKS], and so does a tensor until its graph is prepared.
#define QX_QUIRKS 1
typedef enum qx_quirk {
    QX_QUIRK_MISREAD = 1, // TFLite Micro computes what the file doesn't mean; `lacking` says why
    QX_QUIRK_TRAILING_DATA = 2,
    QX_QUIRK_STRAY_AXIS = 4,
    QX_QUIRK_NO_ZERO_POINT = 8,
    QX_QUIRK_POT_SCALE = 16,
    QX_QUIRK_CUSTOM_OPTIONS = 32,
    QX_QUIRK_SHORT_PLAN = 64,
    QX_QUIRK_OTHER_SHAPE = 128,
} qx_quirk;

// Fills *fault, which may be NULL.
static inline qx_status qx_blame(qx_fault *fault, qx_status status, int32_t node, int32_t tensor,
                                 const char *subject, const char *cause)
{
    if (fault != NULL) {
        *fault = (qx_fault){.reason = {subject, cause}, .node = node, .tensor = tensor};
    }
    return status;
}

// The whole graph (core/sized.h). NULL, with a fault, unless it is set up and its counts fit its
// indices.
qx_graph *qx_widen_graph(const qx_graph *graph, qx_graph *room, qx_fault *fault);

// Each index of the list names a tensor that isn't lacking.
qx_status qx_check_indices(const qx_graph *graph, qx_indices list, int32_t node, qx_fault *fault);

// A node's call has its inputs, but for one that becomes an attribute or is dropped. It has the
// node's outputs, and then once more each input that is state.
size_t qx_call_input_count(const qx_node *node);
size_t qx_call_output_count(const qx_node *node);

// The graph's tensor for each of those; QX_NO_INDEX for an optional one that isn't there.
int32_t qx_call_input_index(const qx_node *node, size_t input);
int32_t qx_call_output_index(const qx_node *node, size_t output);

// As qx_node_call, for whole structs and a checked graph. The call always points to *attrs.
QX_COLD qx_status qx_call_of_node(const qx_graph *graph, size_t index, qx_call *call,
                                  qx_attrs *attrs, qx_tensor *tensors, size_t capacity,
                                  qx_fault *fault);

#endif
