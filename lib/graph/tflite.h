// The parts of the .tflite reader. While only measuring, what they return has null pointers.
#ifndef QX_GRAPH_TFLITE_H
#define QX_GRAPH_TFLITE_H

#include "flatbuffer.h"

// The fields of a SubGraph, and of an Operator.
enum {
    SUBGRAPH_TENSORS,
    SUBGRAPH_INPUTS,
    SUBGRAPH_OUTPUTS,
    SUBGRAPH_OPERATORS
};
enum {
    OPERATOR_CODE,
    OPERATOR_INPUTS,
    OPERATOR_OUTPUTS,
    OPERATOR_OPTIONS_KIND,
    OPERATOR_OPTIONS,
    OPERATOR_CUSTOM_OPTIONS,
    OPERATOR_INTERMEDIATES = 8
};

typedef struct qx_tflite_lists {
    qx_flat_vector codes;
    qx_flat_vector buffers;
    qx_flat_vector subgraphs;
    qx_flat_vector operators; // of the first subgraph
    bool some_compressed;
} qx_tflite_lists;

// Of an Operator.
int32_t qx_tflite_builtin_code(qx_flat *flat, qx_flat_table table, qx_flat_vector codes);

// Gives the nodes that were read for CALL_ONCE and for resource variables their meaning.
QX_COLD void qx_tflite_read_variables(qx_flat *flat, const qx_tflite_lists *file,
                                      const qx_graph *graph);

// Of a node or a tensor.
#define QX_MISREAD(entry, cause)                                                                   \
    ((entry)->lacking = (cause), (entry)->reserved[QX_QUIRKS] |= QX_QUIRK_MISREAD)

// The bytes of a Buffer, in the FlatBuffer or after it.
qx_flat_vector qx_tflite_buffer(qx_flat *flat, qx_flat_vector buffers, uint64_t index);

// Where some tensors are compressed, a short buffer is no sign of damage.
QX_COLD qx_graph_tensor qx_tflite_tensor(qx_flat *flat, qx_flat_table table, qx_flat_vector buffers,
                                         bool some_compressed);

// Sets the node's `op` and `profile` from its builtin code, and *attrs from the Operator's options;
// or `lacking`. The graph's tensors are NULL while measuring, which changes no attribute.
QX_COLD void qx_tflite_operator(qx_flat *flat, qx_flat_table table, const qx_graph *graph,
                                qx_node *node, qx_attrs *attrs);

// What qexact lacks of an LSTM with these options and inputs, or NULL.
QX_COLD const char *qx_tflite_lstm_lacks(qx_flat *flat, qx_flat_table options, const qx_node *node);

// The buffer of the model's metadata with that name; empty if there is none.
qx_flat_vector qx_tflite_metadata(qx_flat *flat, qx_flat_vector entries, qx_flat_vector buffers,
                                  const char *name);

// The tensors that a COMPRESSION_METADATA lists become `lacking`.
QX_COLD void qx_tflite_mark_compressed(qx_flat *flat, qx_flat_vector buffer, const qx_graph *graph);

// A node that an OfflineMemoryAllocation lets overwrite a needed tensor becomes `lacking`.
QX_COLD void qx_tflite_check_plan(qx_flat *flat, qx_flat_vector buffer, const qx_graph *graph);

#endif
