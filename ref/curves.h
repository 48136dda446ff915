// What softmax, logistic and tanh share: 32-bit fixed point, and their params.
#ifndef REF_CURVES_H
#define REF_CURVES_H

#include "layer.h"

#define REF_ONE (INT64_C(1) << 31)

// a ⊗ b and a ↑ bits.
static inline int64_t ref_times(int64_t a, int64_t b)
{
    return ref_shift_up(a * b, 31);
}

static inline int64_t ref_raised(int64_t a, int bits)
{
    return ref_sat32(a * (INT64_C(1) << bits));
}

// e^a with 31 fraction bits. a is at most 0, and has `fraction` of them.
int64_t ref_exponential(int64_t a, int fraction);

// 2 / (1 + a) with 29 fraction bits. a is in 0..1, and has 31.
int64_t ref_inverse(int64_t a);

// Starts the params, and refuses an output that has another scale or zero point.
qx_status ref_begin_curve(evaluation *e, double scale, int32_t zero_point);

// Sets the input's pair, and the cutoff: the distance that the pair takes to `reach`.
void ref_set_cutoff(evaluation *e, double real, double reach);

// The whole `prepare` of logistic and tanh, given the output that they have in i8.
qx_status ref_prepare_sigmoid(evaluation *e, double scale, int32_t zero_point);

// Element i of logistic or tanh: an end of i8 from the cutoff on, and `curve` of the rescaled input
// before that.
int64_t ref_sigmoid_code(const evaluation *e, size_t i, int64_t (*curve)(int64_t v));

int64_t ref_curve_code(const evaluation *e, size_t i, double unclamped);

// In the method exact: the code of a real result.
int64_t ref_exact_curve_code(const evaluation *e, size_t i, double real);

// Whether a stated cutoff, shifted, stays within what the exponential takes.
bool ref_takes_cutoff(const evaluation *e, int64_t reach);
bool ref_sigmoid_takes_params(const evaluation *e);

#endif
