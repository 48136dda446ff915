// The parts of the matrix product.
#ifndef REF_MATRIX_H
#define REF_MATRIX_H

#include "weighted.h"

// The values under the filter at one output pixel, less the zero point: for each tap in turn,
// `count` input channels from `first` on. Those of a tap outside the input stay as they are.
void ref_gather_patch(const evaluation *e, size_t pixel, size_t first, size_t count, double *patch);

// Of two rows of integers.
int64_t ref_dot_product(const double *values, const double *weights, size_t count);

#endif
