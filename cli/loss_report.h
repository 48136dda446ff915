// What quantizing a tensor lost, in words.
#ifndef CLI_LOSS_REPORT_H
#define CLI_LOSS_REPORT_H

#include <stdio.h>

#include "analysis/loss.h"

// Prints the encoding of `codes`, their error against the finite `values`, and how many values
// were clamped or NaN.
void print_loss(FILE *stream, const qx_tensor *values, const qx_tensor *codes, qx_profile profile,
                bool narrow);

#endif
