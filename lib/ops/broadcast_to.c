// broadcast_to: one strided copy, which stands still in the dimensions that it repeats.
#include "drivers/move.h"

static void run_broadcast_to(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    if (!qx_indices_are(job, move->output.dims, move->output.rank)) {
        return;
    }
    const size_t added = move->output.rank - move->input.rank;
    qx_copy copy;
    qx_copy_begin(&copy, move->element_bytes);
    for (size_t d = move->output.rank; d-- > 0;) {
        const size_t length = d >= added ? move->input.dims[d - added] : 1;
        qx_copy_along(&copy, move->output.dims[d], (qx_track){length, 0, length != 1},
                      qx_track_from(move->output.dims[d], 0));
    }
    qx_copy_run(job->context, &copy, job->inputs[0], job->output);
}

static qx_layer_runner *prepare_broadcast_to(const qx_context *context, const qx_call *call,
                                             void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_broadcast_to;
}

QX_DERIVES_NOTHING(broadcast_to)

const qx_layer_kind qx_broadcast_to_kind = {qx_move_sizes, prepare_broadcast_to, NULL};

qx_status qx_broadcast_to_prepare(const qx_context *context, qx_layer *layer,
                                  const qx_tensor *input, const qx_tensor *shape,
                                  const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, shape, NULL, output,
                                 qx_broadcast_to_layer());
}
