// What the matrix and depthwise kernels share: the plan, and the step from sums to codes.
#ifndef QX_CORTEX_M_WEIGHTED_H
#define QX_CORTEX_M_WEIGHTED_H

#include "kernels.h"
#include "lanes.h"

// So many channels of one pixel are summed, on the stack, and then finished.
#define QX_M_CHUNK 64

// Finishes `count` >= QX_M_LANES sums, of the channels from `first` on, to `codes`.
typedef void qx_m_finish_kernel(const qx_finisher *finisher, const int32_t *sums, size_t first,
                                size_t count, void *codes);

typedef struct qx_m_plan {
    qx_matrix matrix;
    qx_m_finish_kernel *finish;
    size_t code_bytes; // of the output
} qx_m_plan;

// A tap of a depthwise window, at channel 0.
typedef struct qx_m_tap {
    const int8_t *codes;
    const int8_t *weights;
} qx_m_tap;

// Whether the kernels take a layer, given that they sum `step` channels at a time.
static inline bool qx_m_takes(const qx_matrix *matrix, size_t step)
{
    return matrix->input_type == QX_I8 && matrix->filter_type == QX_I8 && matrix->depth != 0 &&
           matrix->shape.channels >= step;
}

void qx_m_prepare_plan(const qx_matrix *matrix, qx_m_plan *plan);

// What the sums of up to QX_M_CHUNK channels start from.
static inline const int32_t *qx_m_biases_from(const qx_m_plan *plan, size_t first)
{
    static const int32_t zeros[QX_M_CHUNK] = {0};
    const int32_t *biases = plan->matrix.bias;
    return biases != NULL ? biases + first : zeros;
}

static inline size_t qx_m_chunk_size(size_t first, size_t channels)
{
    return channels - first < QX_M_CHUNK ? channels - first : QX_M_CHUNK;
}

static inline void qx_m_finish_chunk(const qx_m_plan *plan, const int32_t *sums, size_t pixel,
                                     size_t first, size_t count, void *output)
{
    const size_t index = pixel * plan->matrix.shape.channels + first;
    plan->finish(&plan->matrix.finisher, sums, first, count,
                 (char *)output + index * plan->code_bytes);
}

#endif
