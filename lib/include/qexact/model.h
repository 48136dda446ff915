// Running a graph: planned once into an arena that the caller gives, then invoked many times with
// no allocation.
#ifndef QEXACT_MODEL_H
#define QEXACT_MODEL_H

#include "context.h"
#include "graph.h"

// Called after each node has run, while its inputs and outputs still hold their values. Not
// called for a var_handle or a call_once, which have none.
typedef void (*qx_observer)(void *user, const qx_graph *graph, size_t node);

// Only ever grows at its end.
typedef struct qx_model {
    size_t size; // sizeof(qx_model)
    qx_graph *graph;
    void *memory; // the arena, aligned to QX_MEMORY_ALIGNMENT; it can't be moved once prepared
    size_t memory_size;
    size_t memory_needed; // set by prepare, on QX_OK and on QX_ERROR_MEMORY
    qx_observer observer; // may be NULL, and may change between invocations
    void *user;
    qx_fault fault; // set on a refusal
} qx_model;

// Checks the graph and prepares every node, each in its own profile. To learn the size, call it
// with no memory: a graph that is otherwise right gives QX_ERROR_MEMORY, and sets memory_needed.
//
// It sets the data of the arena's tensors and the nodes' temporaries, so a graph serves one model
// at a time. Afterwards only the data of dynamic tensors may be changed. Variable tensors start as
// after qx_model_reset.
//
// Errors: those of qx_node_call and qx_call_prepare; QX_UNSUPPORTED for an operand that must be
// constant and isn't, or a state that isn't variable; QX_ERROR_ARGUMENT for a tensor that is read
// before it is written, or written twice, or that is a node's input and its output or state.
QX_API qx_status qx_model_prepare(const qx_context *context, qx_model *model);

// Runs every node. Fill the data of the graph's inputs before each invocation, and read its outputs
// before that: tensors in the arena share memory. Dynamic tensors must not overlap.
//
// QX_ERROR_ARGUMENT, before any node runs, if the model wasn't prepared, or was for another back
// end or fewer threads, or a dynamic tensor has no data or is misaligned. QX_ERROR_FLOAT_MODE from
// the first node that computes in floating point, and QX_ERROR_INDEX from the first that meets an
// index outside its tensor. The nodes before it have then run, and changed their state.
QX_API qx_status qx_model_invoke(const qx_context *context, qx_model *model);

// Forgets all earlier invocations. Each variable tensor in the arena gets the value that the file's
// call_once assigns it, or else its zero point. QX_ERROR_ARGUMENT if the model wasn't prepared.
QX_API qx_status qx_model_reset(qx_model *model);

#endif
