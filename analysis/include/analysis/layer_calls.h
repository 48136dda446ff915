// A model's layers as calls, and as cases on given activations.
//
// Activations are an array with an entry for each tensor of the graph: its data, or NULL.
#ifndef ANALYSIS_LAYER_CALLS_H
#define ANALYSIS_LAYER_CALLS_H

#include <qexact/graph.h>

#include "vectors/generate.h"

typedef struct layer_call {
    qx_status status; // QX_OK if it makes a call of a form that we compute; otherwise see `fault`
    qx_fault fault;
    qx_call call;           // only its constants have data
    const int32_t *sources; // the tensor of each of its inputs, or QX_NO_INDEX
    const int32_t *results; // the same for its outputs, of which its state comes last
} layer_call;

// One for each node. Scales and zero points aren't judged. An idle node (graph/nodes.h) has QX_OK,
// and a call with no operation and no tensors.
layer_call *layer_calls_of(const qx_graph *graph, arena *memory);

// The tensors that the layers write, each once, in running order. Left out are resource variables,
// and the outputs of layers that make no call or are `skipped`, which may be NULL.
qx_indices results_of(const qx_graph *graph, const layer_call *layers, const bool *skipped,
                      arena *memory);

// Activations before the first sample: the constants, and variable tensors at their first value.
void **initial_activations(const qx_graph *graph, arena *memory);

// Activations before a later sample: the constants, and copies of the variable tensors in `before`.
void **carried_activations(const qx_graph *graph, void *const *before, arena *memory);

// A sequence of samples, in memory.
typedef struct model_samples {
    size_t count;
    void *const *inputs; // for each sample, the data of each of the model's inputs, or NULL
} model_samples;

// Whether a tensor is variable, so that a sample's outputs depend on the samples before it.
bool keeps_state(const qx_graph *graph);

// Whether each of the layer's inputs has data.
bool layer_is_fed(const layer_call *layer, void *const *activations);

// The call with those data, and no data for its outputs.
qx_call layer_call_on(const layer_call *layer, void *const *activations, arena *memory);

// Whether the library lacks the profile's method, which computes with real numbers.
bool needs_reference(qx_op op, qx_profile profile);

// Such as "layer-3/conv2d".
const char *layer_id(const qx_graph *graph, size_t index, arena *memory);

// Hands `sink`, for each layer, the case on the activations that follow from the first sample, if
// they reach it, and then generated cases with its constants. A layer that the reference doesn't
// compute gives one `unknown` case. Each later sample gives only cases on its activations, with
// the state that the one before left. False if the sink stopped it.
bool layer_cases(const qx_graph *graph, const model_samples *samples, const gen_request *request,
                 case_sink sink, void *user);

#endif
