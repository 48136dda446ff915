// Sets a device's tensors against the reference, layer by layer.
#ifndef ANALYSIS_MODEL_DIFF_H
#define ANALYSIS_MODEL_DIFF_H

#include "analysis/device_dump.h"
#include "analysis/inference.h"
#include "analysis/model_inputs.h"
#include "explain/diagnosis.h"

typedef enum layer_standing {
    LAYER_NOT_DUMPED,
    LAYER_SAME,      // as the golden tensor; where there is none, right for the device's own inputs
    LAYER_INHERITS,  // it differs, but is right for the device's own inputs
    LAYER_WRONG,     // for the device's own inputs
    LAYER_UNDECIDED, // it differs, and the fault may lie in a layer before it that wasn't dumped
    LAYER_UNCHECKED, // qexact lacks it, or needs an input from such a layer that wasn't dumped
    LAYER_SILENT,    // it gives no tensor to dump, as a variable's handle and its assignment don't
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
    size_t sample; // of a sequence, the first that differs, or else the last
    size_t samples;
    void **values;      // the activations that the device is taken to have had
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

// `golden` has just run the sample, and keeps all. `before` is NULL for the first sample, and then
// the diff of the one before. The result lives in `memory`.
model_diff diff_model(const inference *golden, const device_dump *dump, const model_diff *before,
                      arena *memory);

// Of a device's diffs against tflm-f64 and against tflm, the one that fits it better.
model_diff better_release(model_diff current, model_diff earlier);

typedef struct diff_request {
    model_file *model;
    sample_file *inputs;
    const char *against; // a path, as for device_dump_read
    bool partial;        // as in device_dump
    bool either_release; // the model is in tflm-f64, but tflm will do too
} diff_request;

// Judges sample after sample, until one differs. False if a file is bad or the model is refused.
// *found lives in both arenas, of which `of_sample` starts empty. *unread is as in device_dump.
bool diff_sequence(const diff_request *asked, arena *memory, arena *of_sample, model_diff *found,
                   const char **unread, problem *trouble);

// The part of diff_model which fills `findings`, and each layer's `cause`.
void explain_layers(model_diff *diff, arena *memory);

// Whether values were compared, none differs, and no output is missing.
bool model_diff_agrees(const model_diff *diff);

// Whether the layer gets an explanation: it is the first with its cause, or undecided without one.
bool layer_stands_for_fault(const layer_diff *layer);

#endif
