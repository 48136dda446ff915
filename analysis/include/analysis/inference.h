// Runs a whole model, on the library's plan or layer by layer on any candidate.
#ifndef ANALYSIS_INFERENCE_H
#define ANALYSIS_INFERENCE_H

#include <qexact/model.h>

#include "analysis/layer_calls.h"
#include "runner/candidate.h"
#include "runner/ports.h"

// It must stay where it was opened.
typedef struct inference {
    qx_graph *graph;
    const layer_call *layers;
    bool *skipped; // for each layer: it makes no call, or needs a tensor that one of those gives
    bool partial;  // whether any is
    qx_indices results; // what the others write
    void **activations; // fill the model's inputs here, and read its outputs
    candidate *tested;  // NULL for the reference and the library
    bool planned;
    builtin_port library;
    qx_model model;
    qx_fault fault; // why it couldn't be opened or run; the texts last as long as `memory`
    arena *memory;
} inference;

// A `tested` of NULL is the reference. Unless `keeps_all`, only the model's outputs are sure to be
// among the activations after a run. What only skipped layers write has no activations. A state
// that they change is unknown from the start, unless inference_forgo_state follows.
bool inference_open(inference *run, qx_graph *graph, candidate *tested, bool keeps_all,
                    arena *memory);

// For a partial inference whose every run starts from the first state, which is known.
void inference_forgo_state(inference *run);

// Another plan of a planned model, for one thread.
bool inference_copy(inference *copy, const inference *original);

// Variable tensors keep their values for the next run.
bool inference_run(inference *run);

// Gives them their first values.
void inference_reset(inference *run);

// A tensor of the graph with its present values.
qx_tensor inference_tensor(const inference *run, size_t index);

// The same for one of the model's outputs.
qx_tensor inference_output(const inference *run, size_t position);

#endif
