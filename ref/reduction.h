// The elements that a layer reduces to one, over its attribute `axes` or `axis`.
#ifndef REF_REDUCTION_H
#define REF_REDUCTION_H

#include "layer.h"

// Sets e->reduction.
void ref_measure_reduction(evaluation *e);

// That, after ref_begin_params.
qx_status ref_prepare_reduction(evaluation *e);

// The same, for a layer whose output must be quantized like its input.
qx_status ref_prepare_extreme(evaluation *e);

// The kth input element of output element i is start(i) + offset(k).
size_t ref_reduction_start(const evaluation *e, size_t i);
size_t ref_reduction_offset(const evaluation *e, size_t k);

// The sum of x - zx for output element i, before ref_held.
int64_t ref_sum_of_centred(const evaluation *e, size_t i);

// An element of the input as a number: a code, an integer or a float.
double ref_compared(const evaluation *e, size_t element);

// Whether the layer looks for the least element, and not for the largest.
static inline bool ref_seeks_least(const evaluation *e)
{
    return e->call->op == QX_OP_REDUCE_MIN || e->call->op == QX_OP_ARG_MIN;
}

// The `element` of reduce_max and reduce_min, and of arg_max and arg_min.
ref_element ref_extreme_element;
ref_element ref_extreme_index;

#endif
