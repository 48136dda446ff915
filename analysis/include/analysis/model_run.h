// Runs a model on each sample of a data set, and writes its outputs.
#ifndef ANALYSIS_MODEL_RUN_H
#define ANALYSIS_MODEL_RUN_H

#include "analysis/batch_runner.h"
#include "analysis/model_inputs.h"

typedef struct result_file result_file;

// It must stay where it was opened.
typedef struct model_run {
    const model_file *model;
    sample_file *inputs;
    size_t samples;
    bool resets; // before each sample
    inference run;
    batch_runner batches; // has no capacity if samples run one at a time
    result_file *results; // NULL until model_run_write_to
} model_run;

// `tested` and `keeps_all` are as for inference_open. Unless it `resets`, state is carried from
// each sample to the next.
bool model_run_open(model_run *job, model_file *model, sample_file *inputs, candidate *tested,
                    bool keeps_all, bool resets, arena *memory, problem *trouble);

// Leaves a sample's outputs in the activations of job->run. Samples must be asked for in order.
bool model_run_compute(model_run *job, size_t sample, problem *trouble);

// Adds a file for each of the model's outputs to the set of outputs.
bool model_run_write_to(model_run *job, const char *const *paths, problem *trouble);

// Adds the sample that was just computed to those files.
bool model_run_write(const model_run *job, size_t sample, problem *trouble);

#endif
