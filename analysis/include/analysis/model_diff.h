// Sets a device's tensors against the reference, layer by layer.
#ifndef ANALYSIS_MODEL_DIFF_H
#define ANALYSIS_MODEL_DIFF_H

#include "analysis/device_dump.h"
#include "analysis/inference.h"
#include "explain/diagnosis.h"

typedef enum layer_standing {
    LAYER_NOT_DUMPED,
    LAYER_SAME,      // as the golden tensor
    LAYER_INHERITS,  // it differs, but is right for the device's own inputs
    LAYER_WRONG,     // for the device's own inputs
    LAYER_UNDECIDED, // it differs, and the fault may lie in a layer before it that wasn't dumped
    LAYER_STANDING_COUNT
} layer_standing;

typedef struct layer_diff {
    layer_standing standing;
    size_t tensor;      // of its outputs, the first that differs, or else the first
    size_t missing;     // an output of the model, with elements, that wasn't dumped; or SIZE_MAX
    judgement overall;  // of its dumped outputs, against the golden tensors
    exhibit *own;       // on the device's inputs, recomputed where they weren't dumped; or NULL
    size_t first_blind; // the earliest undumped layer that feeds it; its own index if none does
    finding *cause;     // of a wrong layer; of an undecided one, if something reproduces it
} layer_diff;

// Which TFLite Micro fits a device best.
typedef enum tflm_release {
    RELEASE_NOT_ASKED,
    RELEASE_CURRENT, // tflm-f64
    RELEASE_EARLIER, // tflm
    RELEASE_EITHER,
} tflm_release;

typedef struct model_diff {
    const qx_graph *graph;
    judgement *inputs;  // of each of the model's; `compared` is 0 where it wasn't dumped
    layer_diff *layers; // one for each node
    size_t counts[LAYER_STANDING_COUNT];
    size_t differing_inputs;
    size_t compared;        // elements of the layers' outputs
    size_t missing_outputs; // layers with a `missing`; 0 for a dump that is meant to be partial
    tflm_release release;
    bool mixes_releases;
    finding *findings; // in the order of their first layers; their cases are layers
} model_diff;

// A dump of the graph that is ready to be read. Constants aren't compared, so a firmware may print
// them or not.
device_dump device_dump_for(const qx_graph *graph, bool partial, arena *memory);

// `golden` has been run once, and keeps all. The result lives in golden->memory.
model_diff diff_model(const inference *golden, const device_dump *dump);

// The same for a `golden` in tflm-f64, or against tflm if that fits the device better.
model_diff diff_releases(const inference *golden, const device_dump *dump);

// The part of diff_model which fills `findings`, and each layer's `cause`.
void explain_layers(model_diff *diff, arena *memory);

// Whether values were compared, none differs, and no output is missing.
bool model_diff_agrees(const model_diff *diff);

// Whether the layer gets an explanation: it is the first with its cause, or undecided without one.
bool layer_stands_for_fault(const layer_diff *layer);

#endif
