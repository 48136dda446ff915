// A model from a file, for every command that takes one. Each function ends the program on bad
// input.
#ifndef CLI_MODEL_FILE_H
#define CLI_MODEL_FILE_H

#include <qexact/graph.h>

#include "arguments.h"

#define MODEL_PROFILE_OPTION                                                                       \
    {"--profile", "[OP=]P", "of the model (default tflm-f64), or of one operation", 0, true}

typedef struct model_file {
    const char *path;
    size_t size; // of the file, in bytes
    qx_graph graph;
    qx_profile input_profile; // quantizes float data for an integer input
} model_file;

// Reads the file into given->memory, and gives each node its profile from every --profile. The
// model may still have operators that we lack, or compute in float.
model_file *load_model(const arguments *given, const char *path);

// The layers that make no call, each kind once: "LSTM (layers 3, 4), GELU (layer 7)". NULL if
// there is none.
const char *lacking_operators(const model_file *model, arena *memory);

// Fails if no layer is quantized.
void require_quantized(const model_file *model);

// Fails if the activations would take more memory than a stated limit.
void require_modest_tensors(const model_file *model);

// Both of those, and fails unless every layer makes a call and reads only what was written before.
void require_runnable(const model_file *model, arena *memory);

// Such as "layer 3 (conv2d), tensor 17: filter must be constant".
const char *spell_fault(const qx_graph *graph, const qx_fault *fault, arena *memory);

#endif
