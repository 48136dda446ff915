// The sums of batch_matmul.
#ifndef REF_MATMUL_H
#define REF_MATMUL_H

#include "summing.h"

// Of an operand: the number of the matrix that broadcasts to the output's matrix `batch`.
typedef size_t ref_matrix_choice(const qx_shape *operand, const qx_shape *output, size_t batch);

ref_matrix_choice ref_broadcast_matrix;

// How the operands are read.
typedef struct ref_matmul_reading {
    ref_matrix_choice *matrix;
    bool adj_x;
    bool adj_y;
} ref_matmul_reading;

ref_sum ref_matmul_sum(const evaluation *e, size_t i, ref_matmul_reading reading);

// That sum in steps of the output.
double ref_matmul_rescaled(const evaluation *e, size_t i, const ref_sum *sum);

#endif
