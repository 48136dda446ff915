// The layers that can't run in a model with operators that qexact lacks.
#ifndef ANALYSIS_RUN_SKIPPED_LAYERS_H
#define ANALYSIS_RUN_SKIPPED_LAYERS_H

#include "analysis/layer_calls.h"

// For each layer, whether it makes no call or needs what such a layer writes. Where state is
// carried, that includes what a later layer wrote for the sample before.
bool *skipped_layers(const qx_graph *graph, const layer_call *layers, bool carries_state,
                     arena *memory);

#endif
