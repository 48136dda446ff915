// The files of samples that --input names. Each function ends the program on bad input.
#ifndef CLI_MODEL_INPUTS_H
#define CLI_MODEL_INPUTS_H

#include "analysis/samples.h"
#include "model_file.h"

#define INPUT_TYPE_OPTION                                                                          \
    {"--input-type", "TYPE", "of raw or text input, such as f32 (default: the model's)", 0, false}

// One for each of the model's inputs, all with the same number of samples.
sample_file *open_inputs(const arguments *given, const model_file *model, bool only_one);

// Reads the next sample into the inputs' activations, which must have room.
void read_sample(const model_file *model, sample_file *files, void *const *activations);

// Says how many floats were clamped or NaN, if any were.
void close_inputs(const model_file *model, sample_file *files);

// Activations with the constants and the one sample of --input; without that, a seeded sample.
void **activations_at_start(const arguments *given, const model_file *model, uint64_t seed);

#endif
