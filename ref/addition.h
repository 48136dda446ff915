// What add and sub share: both operands are brought to a common scale first.
#ifndef REF_ADDITION_H
#define REF_ADDITION_H

#include "layer.h"

// Where `in_f32`, the three quotients of scales are rounded to f32.
qx_status ref_prepare_addition(evaluation *e, bool in_f32);

// The first operand of element i plus `sign` times the second, in output steps.
double ref_signed_sum(const evaluation *e, size_t i, int32_t sign);

#endif
