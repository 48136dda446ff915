// A call: one operation with its profile, attributes and tensors. docs/vector-format.md lists
// each operation's inputs, outputs and attributes.
//
// qx_attrs and qx_call only ever grow at their ends, and each starts with its size.
#ifndef QEXACT_CALL_H
#define QEXACT_CALL_H

#include "types.h"

typedef enum qx_op {
    QX_OP_QUANTIZE = 0,
    QX_OP_QUANTIZE_SYMMETRIC = 1,
    QX_OP_CHOOSE_SCALE = 2,
    QX_OP_DEQUANTIZE = 3,
    QX_OP_REQUANTIZE = 4,
    QX_OP_QUANTIZE_MULTIPLIER = 5,
    QX_OP_RESCALE = 6,
    QX_OP_ACTIVATION_RANGE = 7,
    QX_OP_CONV_MULTIPLIER = 8,
    QX_OP_CONV_PARAMS = 9,
    QX_OP_BROADCAST_SHAPE = 10,
    QX_OP_RESERVED = 0x7fffffff
} qx_op;

// An operation reads only its own attributes. Start from QX_ATTRS_INIT, which holds the defaults.
typedef struct qx_attrs {
    size_t size; // sizeof(qx_attrs)
    bool narrow;
    bool has_axis;
    bool has_scale_f64;
    int32_t axis;
    double scale_f64;
    qx_activation activation;
    int32_t channels;
} qx_attrs;

#define QX_ATTRS_INIT {sizeof(qx_attrs), false, false, false, 0, 0.0, QX_ACTIVATION_NONE, 0}

#define QX_MEMORY_ALIGNMENT 16

typedef struct qx_call {
    size_t size; // sizeof(qx_call)
    qx_op op;
    qx_profile profile;
    const qx_attrs *attrs;
    size_t input_count;
    const qx_tensor *inputs; // an optional input that isn't there has type QX_ABSENT
    size_t output_count;
    const qx_tensor *outputs; // described by the caller; whoever answers writes only their data
    void *memory;             // for whoever answers, from prepare to the last run; aligned to
                              // QX_MEMORY_ALIGNMENT
    size_t memory_size;
    qx_reason *reason; // NULL, or where whoever refuses the call may say why
} qx_call;

// The name that vector files use; "unknown" for any other value.
QX_API const char *qx_op_name(qx_op op);

#endif
