// split: deals each row of the input out to the outputs, a piece to each.
#include "drivers/layer.h"
#include "kernels/parallel.h"

typedef struct split_plan {
    size_t rows; // the positions in front of the axis
    size_t outputs;
    size_t piece_bytes;
} split_plan;

qx_status qx_derive_split(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

static void run_split_part(const void *work, const qx_part *part)
{
    const qx_layer_job *job = work;
    const split_plan *plan = job->plan;
    const size_t bytes = plan->piece_bytes;
    const char *input = (const char *)job->inputs[0] + part->begin * plan->outputs * bytes;
    for (size_t row = part->begin; row < part->end; row++) {
        for (size_t i = 0; i < plan->outputs; i++, input += bytes) {
            memcpy((char *)job->outputs[i] + row * bytes, input, bytes);
        }
    }
}

static void run_split(const qx_layer_job *job)
{
    const split_plan *plan = job->plan;
    const size_t bytes = plan->rows * plan->outputs * plan->piece_bytes;
    qx_run_parts(job->context, qx_count_parts(job->context, bytes, 4 * QX_PART_BYTES), plan->rows,
                 1, run_split_part, job);
}

static qx_layer_sizes split_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(split_plan)};
}

static qx_layer_runner *prepare_split(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    const qx_layout piece = qx_layout_of(call->outputs, true, (int32_t)qx_axis_of(call));
    *(split_plan *)plan =
        (split_plan){piece.outer, call->output_count,
                     qx_bytes_of(call->outputs->type, piece.channels * piece.inner)};
    return run_split;
}

const qx_layer_kind qx_split_kind = {split_sizes, prepare_split, NULL};
