// The matrix product of integers that are held in doubles.
#include "layers.h"

#ifdef REF_HAVE_OPENBLAS
#include <limits.h>

#include "ref/openblas.h"

// A smaller product doesn't repay loading OpenBLAS.
#define LEAST_TERMS 0x1p16

// A term is below 2^16 * 2^8, so up to this depth every partial sum is below 2^53 and therefore
// exact, in whatever order and with whatever fused steps OpenBLAS takes.
#define MAX_EXACT_DEPTH ((size_t)1 << 29)
#endif

void ref_multiply_matrices(const evaluation *e, const double *left, int32_t left_offset,
                           size_t rows, const double *right, size_t columns, size_t depth,
                           double *sums)
{
#ifdef REF_HAVE_OPENBLAS
    const bool plain_sum = e->steps->accumulate == ref_steps_of(QX_PROFILE_TFLM)->accumulate;
    const bool suits = plain_sum && (double)rows * (double)columns * (double)depth >= LEAST_TERMS &&
                       depth <= MAX_EXACT_DEPTH && rows <= INT_MAX && columns <= INT_MAX;
    const openblas *blas = suits ? openblas_acquire() : NULL;
    if (blas != NULL) {
        blas->dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)columns, (int)depth, 1,
                    left, (int)depth, right, (int)depth, 0, sums, (int)columns);
        openblas_release();
        return;
    }
#endif
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            sums[row * columns + column] = (double)e->steps->accumulate(
                left + row * depth, left_offset, right + column * depth, depth);
        }
    }
}
