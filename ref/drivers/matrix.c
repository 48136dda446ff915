// The driver of weighted layers. Where the sums are patches of the input against rows of the
// filter, it takes a faster route to them: a matrix product of integers that are held in doubles.
#include "matrix.h"

#include <stdlib.h>

// Output pixels whose patches are held at once.
#define BLOCK_PIXELS 64

#ifdef REF_HAVE_OPENBLAS
#include <limits.h>

#include "ref/openblas.h"

// A smaller product doesn't repay loading OpenBLAS.
#define LEAST_TERMS 0x1p16

// A term is below 2^16 * 2^8, so up to this depth every partial sum is below 2^53 and therefore
// exact, in whatever order and with whatever fused steps OpenBLAS takes.
#define MAX_EXACT_DEPTH ((size_t)1 << 29)
#endif

void ref_gather_patch(const evaluation *e, size_t pixel, size_t first, size_t count, double *patch)
{
    const ref_position at = ref_position_of(e, pixel * e->channels);
    for (int32_t i = 0; i < e->window.along[0].taps; i++) {
        for (int32_t j = 0; j < e->window.along[1].taps; j++, patch += count) {
            size_t source = 0;
            if (!ref_pixel_under(e, at, i, j, &source)) {
                continue;
            }
            for (size_t k = 0; k < count; k++) {
                patch[k] = (double)ref_centred(e, source * e->input_channels + first + k);
            }
        }
    }
}

int64_t ref_dot_product(const double *values, const double *weights, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (int64_t)(values[i] * weights[i]);
    }
    return sum;
}

// sums[row][column] = the row of `left` against the row `column` of `right`.
static void multiply(const double *left, size_t rows, const double *right, size_t columns,
                     size_t depth, double *sums)
{
#ifdef REF_HAVE_OPENBLAS
    const bool suits = (double)rows * (double)columns * (double)depth >= LEAST_TERMS &&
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
            sums[row * columns + column] =
                (double)ref_dot_product(left + row * depth, right + column * depth, depth);
        }
    }
}

static qx_status multiply_patches(const evaluation *e, size_t group, ref_sum_to_code *code)
{
    const size_t channels = e->channels / e->groups;
    const size_t inputs = e->input_channels / e->groups;
    const size_t pixels = qx_elements_of(&e->out[0]) / e->channels;
    const size_t depth = qx_elements_of(&e->in[1]) / e->channels;
    const size_t block = pixels < BLOCK_PIXELS ? pixels : BLOCK_PIXELS;
    double *weights = calloc((channels + block) * depth + block * channels + 1, sizeof *weights);
    if (weights == NULL) {
        return QX_ERROR_MEMORY;
    }
    double *patches = weights + channels * depth;
    double *sums = patches + block * depth;
    for (size_t k = 0; k < channels * depth; k++) {
        weights[k] = (double)ref_weight(e, group * channels * depth + k);
    }
    for (size_t first = 0; first < pixels; first += block) {
        const size_t rows = pixels - first < block ? pixels - first : block;
        memset(patches, 0, rows * depth * sizeof *patches);
        for (size_t row = 0; row < rows; row++) {
            ref_gather_patch(e, first + row, group * inputs, inputs, patches + row * depth);
        }
        multiply(patches, rows, weights, channels, depth, sums);
        for (size_t k = 0; k < rows * channels; k++) {
            const size_t i = (first + k / channels) * e->channels + group * channels + k % channels;
            ref_store_code(&e->out[0], i, code(e, i, (int64_t)sums[k]));
        }
    }
    free(weights);
    return QX_OK;
}

qx_status ref_sum_each(const evaluation *e, ref_sum_to_code *code)
{
    const size_t count = qx_elements_of(&e->out[0]);
    const bool has_terms = count != 0 && qx_elements_of(&e->in[1]) != 0;
    if (has_terms && e->own != NULL &&
        (e->own->overflow == REF_SATURATES_EACH_STEP ||
         (e->own->input_zero_point == REF_IN_BIAS && ref_adds_bias_late(e)))) {
        return ref_sum_term_by_term(e);
    }
    if (has_terms && e->definition->is_matrix_product && !e->run->plain_loops) {
        for (size_t group = 0; group < e->groups; group++) {
            QX_TRY(multiply_patches(e, group, code));
        }
        return QX_OK;
    }
    for (size_t i = 0; i < count; i++) {
        ref_store_code(&e->out[0], i, code(e, i, ref_products(e, i)));
    }
    return QX_OK;
}
