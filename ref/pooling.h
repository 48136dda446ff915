// What average_pool2d and max_pool2d share. They work on the raw codes.
#ifndef REF_POOLING_H
#define REF_POOLING_H

#include "window.h"

qx_status ref_prepare_pool(evaluation *e);

// Of the taps that are inside the input.
typedef struct ref_pool {
    double taps;
    double sum;
    double largest;
} ref_pool;

// The codes under the window of element i.
ref_pool ref_pool_of(const evaluation *e, size_t i);

// A pooled value within the activation's bounds.
int64_t ref_pooled_code(const evaluation *e, size_t i, double pooled);

#endif
