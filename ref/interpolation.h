// Where an output of resize_bilinear lies among the input's pixels.
#ifndef REF_INTERPOLATION_H
#define REF_INTERPOLATION_H

#include "layer.h"

typedef struct ref_neighbours {
    double codes[2][2]; // by row, then column
    double weights[2];  // of the second row, and of the second column
} ref_neighbours;

ref_neighbours ref_neighbours_of(const evaluation *e, size_t i);

static inline double ref_blend(double first, double second, double weight)
{
    return first * (1 - weight) + second * weight;
}

#endif
