// Profiles as data: each is a parent, and a method for every operation in which it differs.
#ifndef QX_CORE_PROFILES_H
#define QX_CORE_PROFILES_H

#include <qexact/call.h>

// What a ratio of scales becomes.
typedef enum qx_multiplier_form {
    QX_MULTIPLIER_PAIR, // 31 bits and a shift
    QX_MULTIPLIER_F32,
    QX_MULTIPLIER_Q8,   // 8 fraction bits
    QX_MULTIPLIER_REAL, // a double; only the reference computes with it
    QX_MULTIPLIER_F64,  // a double that is no param: the kernel makes it of the scales
} qx_multiplier_form;

// How a product with a pair is rounded.
typedef enum qx_rescaling {
    QX_ROUND_TWICE, // after the multiply, ties up; after the shift, ties away from zero
    QX_ROUND_ONCE,  // ties up; the shift is at most 30
} qx_rescaling;

// How a float becomes an integer.
typedef enum qx_rounding {
    QX_ROUND_AWAY,     // to nearest, ties away from zero
    QX_ROUND_EVEN,     // to nearest, ties to even
    QX_ROUND_ADD_HALF, // add one half to the magnitude in f32, then truncate
} qx_rounding;

// One way to compute. An operation reads the rules that concern it.
typedef struct qx_method {
    unsigned multiplier : 3; // a qx_multiplier_form
    unsigned rescaling : 1;  // a qx_rescaling
    unsigned rounding : 2;   // a qx_rounding
    unsigned divides : 1;    // quantizing divides by the scale; else it multiplies by 1 / scale
    unsigned f32_ratios : 1; // sub's quotients and a per-tensor product of scales are f32
    unsigned f64_scale : 1;  // dequantize takes the attribute scale_f64
    unsigned unfused : 1;    // a weighted layer takes no activation
    unsigned as_litert : 1;  // where the two runtimes' kernels differ in a type, it is LiteRT's
} qx_method;

// NULL if neither the profile nor its ancestors define the operation, or the profile is unknown.
// The operation is a known one.
const qx_method *qx_method_of(qx_op op, qx_profile profile);

// The profile, or else its nearest ancestor, that has a method of its own for the operation. The
// profile itself if there is none.
qx_profile qx_defining_profile(qx_op op, qx_profile profile);

// Whether the profile has a method of its own for the operation. The suites and reports list those.
bool qx_op_has_profile(qx_op op, qx_profile profile);

// What a model follows unless told otherwise: today's TFLite Micro.
#define QX_MODEL_PROFILE QX_PROFILE_TFLM_F64

// Of a call whose structure is checked.
static inline const qx_method *qx_method_of_call(const qx_call *call)
{
    return qx_method_of(call->op, call->profile);
}

// False too where the profile lacks the operation.
static inline bool qx_is_as_litert(const qx_call *call)
{
    const qx_method *method = qx_method_of_call(call);
    return method != NULL && method->as_litert;
}

#endif
