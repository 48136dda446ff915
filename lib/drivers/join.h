// The driver of the layers in which the rows of one tensor are those of several, side by side.
#ifndef QX_DRIVERS_JOIN_H
#define QX_DRIVERS_JOIN_H

#include "layer.h"

typedef struct qx_joint {
    size_t rows; // the positions in front of the axis
    size_t row_bytes;
    size_t pieces;
    size_t piece_bytes[]; // each piece's share of a row
} qx_joint;

// These have a qx_joint as their plan. A row is all that lies from `axis` on.
qx_layer_sizes qx_joining_sizes(const qx_context *context, const qx_call *call);
qx_layer_runner *qx_prepare_joining(const qx_call *call, void *memory, size_t axis);
qx_layer_sizes qx_parting_sizes(const qx_context *context, const qx_call *call);
qx_layer_runner *qx_prepare_parting(const qx_context *context, const qx_call *call, void *memory);
void qx_run_parting(const qx_layer_job *job);

// The `prepare` of a layer that keeps its input's bytes: the joining of one piece.
qx_layer_runner *qx_prepare_keeping(const qx_context *context, const qx_call *call, void *memory);

#endif
