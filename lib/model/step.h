// A step: one node of a model, prepared.
#ifndef QX_MODEL_STEP_H
#define QX_MODEL_STEP_H

#include "graph/nodes.h"
#include "kernels/job.h"

// Checks a node and gives its sizes, a multiple of QX_MEMORY_ALIGNMENT each unless they overflow.
// If `memory` isn't NULL, also prepares it there.
QX_COLD qx_status qx_step_prepare(const qx_context *context, const qx_graph *graph, size_t node,
                                  void *memory, void *scratch, qx_layer_sizes *sizes,
                                  qx_fault *fault);

// Prepares the step again if it has weights that aren't constant. The context has as many threads
// as the one that first prepared it.
qx_status qx_step_renew(const qx_context *context, const qx_graph *graph, size_t node,
                        void *memory);

// Runs on the data that the node's tensors have now.
qx_status qx_step_run(const qx_context *context, const qx_graph *graph, size_t node, void *memory);

#endif
