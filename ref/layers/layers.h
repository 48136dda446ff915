// What the reference's layers share. A layer first derives its params, and then computes from them
// alone, as a kernel would.
#ifndef REF_LAYERS_H
#define REF_LAYERS_H

#include "core/layers.h"
#include "evaluation.h"

static inline bool ref_is_exact(const evaluation *e)
{
    return e->call->profile == QX_PROFILE_EXACT;
}

// Checks the encodings of the first `inputs` inputs and of the output, and starts the params with
// their offsets and the activation's bounds.
qx_status ref_begin_params(const evaluation *e, size_t inputs, qx_params *params);

void ref_set_front_padding(const evaluation *e, const qx_window *window, qx_params *params);

// A result in output steps, with the zero point added, within the activation's bounds.
void ref_finish(const evaluation *e, const qx_params *params, size_t element, double steps);

// A sum as a 32-bit accumulator holds it.
int32_t ref_wrap32(const evaluation *e, int64_t sum);

// An element's position in each dimension.
void ref_coordinates(const qx_shape *shape, size_t element, size_t at[QX_MAX_RANK]);
size_t ref_element_at(const qx_shape *shape, const size_t at[QX_MAX_RANK]);

// `lists` has room for qx_param_list_words.
qx_status ref_weighted_params(const evaluation *e, qx_params *params, int32_t *lists);
qx_status ref_binary_params(const evaluation *e, qx_params *params, int32_t *lists);
qx_status ref_pool_params(const evaluation *e, qx_params *params, int32_t *lists);
qx_status ref_mean_params(const evaluation *e, qx_params *params, int32_t *lists);
qx_status ref_curve_params(const evaluation *e, qx_params *params, int32_t *lists);
qx_status ref_move_params(const evaluation *e, qx_params *params, int32_t *lists);

// The output isn't empty.
qx_status ref_weighted(const evaluation *e, const qx_params *params);
qx_status ref_hybrid(const evaluation *e);
qx_status ref_binary(const evaluation *e, const qx_params *params);
qx_status ref_pool(const evaluation *e, const qx_params *params);
qx_status ref_mean(const evaluation *e, const qx_params *params);
qx_status ref_softmax(const evaluation *e, const qx_params *params);
qx_status ref_logistic_or_tanh(const evaluation *e, const qx_params *params);
qx_status ref_pad(const evaluation *e, const qx_params *params);
qx_status ref_transpose(const evaluation *e, const qx_params *params);
qx_status ref_reshape(const evaluation *e, const qx_params *params);
qx_status ref_concatenation(const evaluation *e, const qx_params *params);

// sums[row][column] = the row of `left` against the row `column` of `right`, all integers.
void ref_multiply_matrices(const evaluation *e, const double *left, int32_t left_offset,
                           size_t rows, const double *right, size_t columns, size_t depth,
                           double *sums);

#endif
