// What quantizing a tensor lost.
#ifndef CLI_LOSS_H
#define CLI_LOSS_H

#include <qexact/types.h>

#include <stdio.h>

// Prints the encoding of `codes`, their error against the finite `values`, and how many values
// were clamped or NaN.
void print_loss(FILE *stream, const qx_tensor *values, const qx_tensor *codes, qx_profile profile,
                bool narrow);

#endif
