// slice: one strided copy, of a box that starts at `begin`.
#include "drivers/move.h"

static void run_slice(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    qx_copy copy;
    qx_copy_begin(&copy, move->element_bytes);
    for (size_t d = move->input.rank; d-- > 0;) {
        const size_t count = move->output.dims[d];
        const size_t latest = move->input.dims[d] - count;
        const uint64_t begin = (uint64_t)qx_index_at(job, 1, d);
        const int64_t size = qx_index_at(job, 2, d);
        if (!qx_indices_fit(job, size == -1 ? begin == latest
                                            : (uint64_t)size == count && begin <= latest)) {
            return;
        }
        qx_copy_along(&copy, count, qx_track_from(move->input.dims[d], (size_t)begin),
                      qx_track_from(count, 0));
    }
    qx_copy_run(job->context, &copy, job->inputs[0], job->output);
}

static qx_layer_runner *prepare_slice(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_slice;
}

QX_DERIVES_NOTHING(slice)

const qx_layer_kind qx_slice_kind = {qx_move_sizes, prepare_slice, NULL};

qx_status qx_slice_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                           const qx_tensor *begin, const qx_tensor *size, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, begin, size, output, qx_slice_layer());
}
