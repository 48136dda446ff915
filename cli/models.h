// The model and the samples that a command line names. Each function ends the program on bad input.
#ifndef CLI_MODELS_H
#define CLI_MODELS_H

#include "analysis/model_inputs.h"
#include "arguments.h"

#define MODEL_PROFILE_OPTION                                                                       \
    {"--profile", "[OP=]P", "of the model (default tflm-f64), or of one operation", 0, true}

#define INPUT_TYPE_OPTION                                                                          \
    {"--input-type", "TYPE", "of raw or text input, such as f32 (default: the model's)", 0, false}

// A quantized model, with profiles from every --profile. It may have operators that we lack.
model_file *load_model(const arguments *given, const char *path);

// The same for one that must run whole.
model_file *load_runnable_model(const arguments *given, const char *path);

// The values of --input or --output, of which the model has `count`.
const char *const *argument_for_each(const arguments *given, const char *name,
                                     const model_file *model, size_t count);

// One for each of the model's inputs.
sample_file *open_inputs(const arguments *given, const model_file *model, bool only_one);

// Says how many floats were clamped or NaN, if any were.
void close_inputs(const model_file *model, sample_file *files);

// Reads the one sample of --input into the inputs' activations, which must have room.
void read_only_sample(const arguments *given, const model_file *model, void *const *activations);

#endif
