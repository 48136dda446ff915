// The parts of the .tflite reader. While only measuring, what they return has null pointers.
#ifndef QX_CORE_GRAPH_TFLITE_H
#define QX_CORE_GRAPH_TFLITE_H

#include "flatbuffer.h"

// The bytes of a Buffer, in the FlatBuffer or after it.
qx_flat_vector qx_tflite_buffer(qx_flat *flat, qx_flat_vector buffers, uint64_t index);

qx_graph_tensor qx_tflite_tensor(qx_flat *flat, qx_flat_table table, qx_flat_vector buffers);

// Sets the node's `op` and `profile` from its builtin code, and *attrs from the Operator's options;
// or `lacking`. The graph's tensors are NULL while measuring, which changes no attribute.
void qx_tflite_operator(qx_flat *flat, qx_flat_table table, const qx_graph *graph, qx_node *node,
                        qx_attrs *attrs);

#endif
