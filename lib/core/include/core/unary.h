// Which of its forms a function of one operand takes in a call.
#ifndef QX_CORE_UNARY_H
#define QX_CORE_UNARY_H

#include "operations.h"

// Entry i is about 65536 * logistic(i / 24).
extern const uint16_t qx_sigmoid_table[256];

// Whether the layer looks its codes up in a table that is worked out in f32. A layer that also has
// a fixed-point form, and so a cutoff, does that only for bytes that are LiteRT's.
static inline bool qx_has_float_table(const qx_call *call)
{
    return qx_op_has_param(call->op, QX_PARAM_F32_INPUT_SCALE) &&
           (call->inputs[0].type == QX_U8 || !qx_op_has_param(call->op, QX_PARAM_CUTOFF) ||
            (call->inputs[0].type == QX_I8 && qx_is_as_litert(call)));
}

// Whether hard_swish rounds its ratios of scales to f32. LiteRT still does, and u8 is its alone.
static inline bool qx_swish_has_f32_ratios(const qx_call *call)
{
    return qx_method_of_call(call)->f32_ratios || call->inputs[0].type == QX_U8;
}

// TFLite Micro's relu6 clamps its input's codes, whatever the output's scale is. LiteRT's rescales.
static inline bool qx_relu6_rescales(const qx_call *call)
{
    return call->inputs[0].type == QX_U8 || qx_is_as_litert(call);
}

// TFLite Micro's i8 logistic doesn't read its output's scale, and its tanh neither that nor the
// zero point. This gives the output of a node's call those that they assume.
void qx_assume_usual_output(const qx_call *call, qx_tensor *output);

#endif
