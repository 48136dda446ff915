// The elements that a layer reduces to one, over its attribute `axes`.
#ifndef REF_REDUCTION_H
#define REF_REDUCTION_H

#include "layer.h"

// Sets e->reduction.
void ref_measure_reduction(evaluation *e);

// The kth input element of output element i is start(i) + offset(k).
size_t ref_reduction_start(const evaluation *e, size_t i);
size_t ref_reduction_offset(const evaluation *e, size_t k);

#endif
