// The driver of the layers that are strided copies. One that has indices builds its copies when it
// runs, since the indices may be computed.
#ifndef QX_DRIVERS_MOVE_H
#define QX_DRIVERS_MOVE_H

#include "core/moves.h"
#include "kernels/strided_copy.h"
#include "typed_layer.h"

// Defines the deriver of a layer that has no params beyond its offsets.
#define QX_DERIVES_NOTHING(name)                                                                   \
    qx_status qx_derive_##name(const qx_derivation *derivation)                                    \
    {                                                                                              \
        (void)derivation;                                                                          \
        return QX_OK;                                                                              \
    }

// The plan of a layer that is one copy, known when it is prepared, is that qx_copy.
qx_layer_sizes qx_copy_sizes(const qx_context *context, const qx_call *call);
void qx_run_planned_copy(const qx_layer_job *job);

// The plan of the others, or its start.
typedef struct qx_move {
    qx_shape input;
    qx_shape output;
    size_t fronts[QX_MAX_RANK]; // where the input starts in the output: the paddings, or 0
    uint8_t element_bytes;
    uint8_t wide_inputs; // a bit for each that is i64
    uint8_t filler;      // every byte of the output's zero point, where that is a param
} qx_move;

qx_layer_sizes qx_move_sizes(const qx_context *context, const qx_call *call);
void qx_plan_move(const qx_call *call, qx_move *move);

// Element i of an input of indices.
static inline int64_t qx_index_at(const qx_layer_job *job, size_t input, size_t i)
{
    const qx_move *move = job->plan;
    return (move->wide_inputs >> input & 1) != 0 ? ((const int64_t *)job->inputs[input])[i]
                                                 : ((const int32_t *)job->inputs[input])[i];
}

// Refuses the run unless its indices fit, and passes that on.
static inline bool qx_indices_fit(const qx_layer_job *job, bool fit)
{
    if (!fit) {
        *job->status = QX_ERROR_INDEX;
    }
    return fit;
}

// Whether input 1 lists these sizes; if not, the run is refused.
bool qx_indices_are(const qx_layer_job *job, const size_t *sizes, size_t count);

// Fills the output with copies of one element.
void qx_fill_output(const qx_layer_job *job, const void *element, size_t element_bytes);

// Copies the input to its place in the output.
void qx_place_input(const qx_layer_job *job);

// For a layer that goes on to spread the input over the output, from the last dimension to the
// first. These begin and end a copy within the output that adds to dimension d: the dimensions
// behind it are whole by then, and those in front hold only the input's place.
void qx_begin_spreading(const qx_move *move, size_t d, qx_copy *copy);
void qx_finish_spreading(const qx_layer_job *job, size_t d, qx_copy *copy);

// The `prepare` of space_to_depth and depth_to_space, whose plan is a qx_copy.
qx_layer_runner *qx_prepare_depth_blocks(const qx_context *context, const qx_call *call,
                                         void *plan);

// The `prepare` of space_to_batch_nd and batch_to_space_nd, whose plan is a qx_move.
qx_layer_runner *qx_prepare_batch_blocks(const qx_context *context, const qx_call *call,
                                         void *plan);

#endif
