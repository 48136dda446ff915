// A model as a graph of plain arrays that the caller owns: read from a .tflite file, or built by
// hand. In a tensor or node built by hand, zero is every field's default.
#ifndef QEXACT_GRAPH_H
#define QEXACT_GRAPH_H

#include "call.h"

#define QX_NO_INDEX (-1)      // an optional tensor that isn't there; in a fault, none in particular
#define QX_SCRATCH_INDEX (-2) // among a node's temporaries: the graph's `scratch`

// Why a file or a graph was refused, and where.
typedef struct qx_fault {
    qx_reason reason;
    int32_t node; // or QX_NO_INDEX
    int32_t tensor;
    size_t position; // the byte of the file at which reading stopped; otherwise 0
    size_t reserved[2];
} qx_fault;

typedef enum qx_storage {
    QX_STORAGE_ARENA = 0,    // qx_model_prepare gives it memory
    QX_STORAGE_CONSTANT = 1, // its data is there from the start, and is never written
    QX_STORAGE_DYNAMIC = 2,  // the caller sets its data before each invocation
    QX_STORAGE_RESERVED = 0x7fffffff
} qx_storage;

typedef struct qx_graph_tensor {
    qx_tensor tensor;
    const char *name; // the file's bytes, in no promised encoding; "" if it gives none
    // NULL, or why no call can take it, such as "is sparse". It then has no data, and a type that
    // qx_type lacks is QX_TYPE_RESERVED.
    const char *lacking;
    qx_storage storage;
    bool variable;      // keeps its values from one invocation to the next
    size_t reserved[6]; // the library's
} qx_graph_tensor;

// Positions in a graph's `tensors`.
typedef struct qx_indices {
    size_t count;
    const int32_t *values;
} qx_indices;

typedef struct qx_node {
    qx_op op; // QX_OP_RESERVED for an operator that qexact lacks, or that computes nothing
    qx_profile profile;
    const qx_attrs *attrs; // NULL for the defaults; nodes may share them
    qx_indices inputs;     // as in the file, so with a mean's axes or a reshape's shape
    qx_indices outputs;
    qx_indices temporaries; // set by qx_model_prepare
    qx_indices intermediates;
    const char *lacking;     // NULL, or why it makes no call: its operator, or one of its options
    const char *custom_name; // of a custom operator, as the file has it; otherwise NULL
    int32_t builtin_code;    // TensorFlow Lite's number for the operator, if read from a file
    size_t reserved[2];      // the library's
} qx_node;

// Only ever grows at its end.
typedef struct qx_graph {
    size_t size; // sizeof(qx_graph)
    size_t tensor_count;
    qx_graph_tensor *tensors;
    size_t node_count;
    qx_node *nodes; // in running order
    qx_indices inputs;
    qx_indices outputs;
    qx_graph_tensor scratch; // bytes that all nodes share; set by qx_model_prepare
} qx_graph;

// Checks every offset, index and buffer length of a .tflite file, and gives the memory that
// qx_tflite_read needs for it. That depends on the alignment of `bytes`, which may be any. Scales,
// zero points, axes and operators aren't judged. `fault` may be NULL, here and below.
//
// QX_ERROR_ARGUMENT for what isn't a whole, sound .tflite file; QX_UNSUPPORTED for another version
// of the format; QX_ERROR_OVERFLOW beyond the limits in docs/c-api.md.
QX_API qx_status qx_tflite_memory_needed(const void *bytes, size_t size, size_t *needed,
                                         qx_fault *fault);

// Fills *graph, whose `size` must be set, from the file's first subgraph. Nodes get profile
// tflm-f64, or tflm where that changes nothing: together, today's TFLite Micro. The graph points
// into `bytes` and into `memory`, which is aligned to QX_MEMORY_ALIGNMENT. The errors above, and
// QX_ERROR_MEMORY.
QX_API qx_status qx_tflite_read(qx_graph *graph, const void *bytes, size_t size, void *memory,
                                size_t memory_size, qx_fault *fault);

// The tensor at a position of a list, such as a node's inputs or the graph's outputs. NULL past the
// list's end, and for an optional one that isn't there.
QX_API qx_graph_tensor *qx_graph_tensor_at(const qx_graph *graph, qx_indices list, size_t position);

// The same, and NULL unless the tensor is variable.
QX_API qx_graph_tensor *qx_graph_variable_at(const qx_graph *graph, qx_indices list,
                                             size_t position);

// Takes a tensor out of the arena and drops its data, unless it was dynamic already.
QX_API void qx_make_dynamic(qx_graph_tensor *tensor);

// Whether the node is a weighted layer with an f32 input and i8 or u8 weights.
QX_API bool qx_node_is_hybrid(const qx_graph *graph, const qx_node *node);

// qx_op_name of its operation. For an operator that qexact lacks, its custom name or TensorFlow
// Lite's ("LSTM"); "unknown" for a builtin code that is newer than this library. The nodes of a
// resource variable are "call_once", "var_handle", "read_variable" and "assign_variable".
QX_API const char *qx_node_name(const qx_node *node);

// Makes the call of the node at `index`. It points to copies of the node's tensors in `tensors`,
// for which the node's outputs and twice its inputs are enough (else QX_ERROR_MEMORY). Constant
// axes, paddings or perm become attributes, and a reshape's shape is dropped; the other inputs keep
// their order. A variable tensor that the layer updates is also an output, after the node's own.
// The call has no params, memory or reason, and isn't checked.
//
// *attrs gets the fields up to `perm`, and the call points to it. For an operation with a later
// attribute it points to the node's own instead.
//
// QX_UNSUPPORTED if the node or one of its tensors is `lacking`, if it computes nothing, or if
// those lists don't follow from constants and shapes; QX_ERROR_ATTRIBUTE if they are no short lists
// of integers; QX_ERROR_ARGUMENT for a bad index.
QX_API qx_status qx_node_call(const qx_graph *graph, size_t index, qx_call *call, qx_attrs *attrs,
                              qx_tensor *tensors, size_t capacity, qx_fault *fault);

#endif
