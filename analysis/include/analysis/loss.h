// What quantizing a tensor lost.
#ifndef ANALYSIS_LOSS_H
#define ANALYSIS_LOSS_H

#include <qexact/types.h>

// Over the finite values, in double.
typedef struct loss {
    size_t finite;
    size_t nans;
    double largest;
    double largest_steps;
    double error_squares;
    double value_squares;
} loss;

// `values` are f32, and `codes` have their encoding.
loss measure_loss(const qx_tensor *values, const qx_tensor *codes);

double loss_root_mean_square(const loss *lost);

// The norm of the error over that of the values; 0 if they are all zero.
double loss_relative(const loss *lost);

// How many values lie beyond the codes' range, in the arithmetic of `profile`.
size_t count_clamped(const qx_tensor *values, const qx_tensor *codes, qx_profile profile,
                     bool narrow);

#endif
