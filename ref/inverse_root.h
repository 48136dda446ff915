// INVSQRT of docs/layers-reductions.md.
#ifndef REF_INVERSE_ROOT_H
#define REF_INVERSE_ROOT_H

#include "ref/steps.h"

// About 1 / sqrt(value), with a shift of at most 0. A value below 1 counts as 1.
ref_pair ref_inverse_root(int32_t value);

#endif
