// The fixed-point functions behind softmax, logistic and tanh.
#ifndef QX_LAYERS_EXPONENTIAL_H
#define QX_LAYERS_EXPONENTIAL_H

#include <qexact/types.h>

// e^value with 31 fraction bits, for a value <= 0 with 26 or 27.
int32_t qx_fixed_exp(int32_t value, int32_t fraction_bits);

// 2 / (1 + value) with 29 fraction bits, for a value >= 0 with 31.
int32_t qx_fixed_inverse(int32_t value);

#endif
