// Any layer, prepared from its tensors' scales, as the generic call and a model's nodes are.
#ifndef QX_DRIVERS_SCALED_LAYER_H
#define QX_DRIVERS_SCALED_LAYER_H

#include "layer.h"

// Followed by the params' lists and the prepared layer.
typedef struct qx_scaled_layer {
    const void *prepared;
    uint32_t constant_inputs; // a bit for each
    uint16_t input_count;     // without those
    uint16_t output_count;
    void *data[]; // of those inputs, then of the outputs; set before each run
} qx_scaled_layer;

// Of a checked call: multiples of QX_MEMORY_ALIGNMENT, unless they overflow.
qx_layer_sizes qx_scaled_layer_sizes(const qx_context *context, const qx_call *call);

// With no `layer`, this only checks the scales and zero points.
qx_status qx_prepare_scaled_layer(const qx_context *context, const qx_call *call,
                                  qx_scaled_layer *layer, void *scratch);

// For a call that is stated by its params. Their lists are read until the last run.
qx_status qx_prepare_stated_layer(const qx_context *context, const qx_call *call,
                                  qx_scaled_layer *layer, void *scratch);

static inline qx_status qx_run_scaled_layer(const qx_context *context, const qx_scaled_layer *layer)
{
    return qx_run_prepared(context, layer->prepared, (const void *const *)layer->data,
                           layer->data + layer->input_count);
}

#endif
