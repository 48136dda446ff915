// Runs the samples of a data set side by side: one copy of a planned model for each thread of the
// pool. This scales where splitting small layers can't, but no state is carried on.
#ifndef ANALYSIS_BATCH_RUNNER_H
#define ANALYSIS_BATCH_RUNNER_H

#include "analysis/inference.h"

typedef struct batch_runner {
    inference *members;
    size_t member_count;
    // A batch: for each sample, activations that have room for the model's inputs and outputs.
    void ***samples;
    size_t capacity;
    bool resets; // the model has state, and each sample starts from the first
} batch_runner;

// `original` is planned. False if a copy can't be, with the reason in original->fault.
bool batch_runner_open(batch_runner *runner, inference *original);

// Computes the outputs of the first `count` samples. False, with the reason in *fault, if one
// fails.
bool batch_runner_run(const batch_runner *runner, size_t count, qx_fault *fault);

// Copies the tensors of a list from one set of activations to another.
void copy_activations(const qx_graph *graph, qx_indices list, void *const *from, void *const *to);

#endif
