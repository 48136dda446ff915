// What the reader, the graph and the planner share.
#ifndef QX_CORE_GRAPH_H
#define QX_CORE_GRAPH_H

#include <qexact/graph.h>

#include "checks.h"

// Fills *fault, which may be NULL.
static inline qx_status qx_blame(qx_fault *fault, qx_status status, int32_t node, int32_t tensor,
                                 const char *subject, const char *cause)
{
    if (fault != NULL) {
        *fault = (qx_fault){.reason = {subject, cause}, .node = node, .tensor = tensor};
    }
    return status;
}

// The graph is set up, and its counts fit its indices.
qx_status qx_check_graph_frame(const qx_graph *graph, qx_fault *fault);

// Each index of the list names a tensor that isn't lacking.
qx_status qx_check_indices(const qx_graph *graph, qx_indices list, int32_t node, qx_fault *fault);

// How many of the node's inputs are inputs of its call.
size_t qx_call_input_count(const qx_node *node);

#endif
