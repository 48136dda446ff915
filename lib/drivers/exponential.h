// The fixed-point functions behind softmax, logistic and tanh, and their params.
#ifndef QX_DRIVERS_EXPONENTIAL_H
#define QX_DRIVERS_EXPONENTIAL_H

#include "layer.h"

// e^value with 31 fraction bits, for a value <= 0 with 26 or 27.
int32_t qx_fixed_exp(int32_t value, int32_t fraction_bits);

// 2 / (1 + value) with 29 fraction bits, for a value >= 0 with 31.
int32_t qx_fixed_inverse(int32_t value);

// How far the exponential's argument may reach, in its fraction bits.
#define QX_SOFTMAX_REACH (INT32_C(31) << 26)
#define QX_CURVE_REACH (INT32_C(15) << 27)

// Checks that the output has a scale within these ends, and this zero point.
qx_status qx_check_fixed_output(const qx_derivation *derivation, float least, float most,
                                int32_t zero_point, const char *cause);

// Checks that the output has this zero point, with a scale of 1/128 for 0 and otherwise 1/256.
qx_status qx_check_unit_output(const qx_derivation *derivation, int32_t zero_point);

// The input's pair, and the cutoff that keeps its results within `reach`.
void qx_derive_cutoff(const qx_derivation *derivation, double real, int32_t reach);
bool qx_takes_cutoff(const qx_call *call, int32_t reach);

// The params of logistic and tanh in every type. `zero_point` is that of their i8 output.
qx_status qx_derive_curve(const qx_derivation *derivation, int32_t zero_point);
bool qx_curve_takes_params(const qx_call *call);

// A code of logistic or tanh: an end of i8 beyond the cutoff, and otherwise `curve` of its value
// with 27 fraction bits.
int32_t qx_curve_step(const qx_params *params, qx_rescaling rescaling, int32_t code,
                      int32_t (*curve)(int32_t value));

#endif
