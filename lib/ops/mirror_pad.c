// mirror_pad: puts the input in its place, and mirrors it along one dimension after another.
#include "drivers/move.h"

typedef struct mirror_pad_plan {
    qx_move move;
    size_t edge; // 1 if the element at the edge isn't repeated
} mirror_pad_plan;

static void spread_mirror_images(const qx_layer_job *job)
{
    const mirror_pad_plan *plan = job->plan;
    const qx_move *move = &plan->move;
    qx_place_input(job);
    for (size_t d = move->input.rank; d-- > 0;) {
        const size_t length = move->output.dims[d];
        const size_t front = move->fronts[d];
        const size_t back = front + move->input.dims[d];
        qx_copy copy;
        qx_begin_spreading(move, d, &copy);
        qx_copy_along(&copy, front, (qx_track){length, 2 * front - 1 + plan->edge, SIZE_MAX},
                      qx_track_from(length, 0));
        qx_finish_spreading(job, d, &copy);
        qx_begin_spreading(move, d, &copy);
        qx_copy_along(&copy, length - back, (qx_track){length, back - 1 - plan->edge, SIZE_MAX},
                      qx_track_from(length, back));
        qx_finish_spreading(job, d, &copy);
    }
}

static void run_mirror_pad(const qx_layer_job *job)
{
    mirror_pad_plan plan = *(const mirror_pad_plan *)job->plan;
    for (size_t d = 0; d < plan.move.input.rank; d++) {
        const size_t length = plan.move.input.dims[d];
        const size_t most = length != 0 ? length - plan.edge : 0;
        const uint64_t front = (uint64_t)qx_index_at(job, 1, 2 * d);
        const uint64_t back = (uint64_t)qx_index_at(job, 1, 2 * d + 1);
        if (!qx_indices_fit(job, front <= most && back <= most &&
                                     front + back == plan.move.output.dims[d] - length)) {
            return;
        }
        plan.move.fronts[d] = (size_t)front;
    }
    qx_layer_job placed = *job;
    placed.plan = &plan;
    spread_mirror_images(&placed);
}

static qx_layer_sizes mirror_pad_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(mirror_pad_plan)};
}

static qx_layer_runner *prepare_mirror_pad(const qx_context *context, const qx_call *call,
                                           void *memory)
{
    (void)context;
    mirror_pad_plan *plan = memory;
    qx_plan_move(call, &plan->move);
    plan->edge = call->attrs->mode == QX_MODE_REFLECT;
    return run_mirror_pad;
}

QX_DERIVES_NOTHING(mirror_pad)

const qx_layer_kind qx_mirror_pad_kind = {mirror_pad_sizes, prepare_mirror_pad, NULL};

qx_status qx_mirror_pad_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                const qx_tensor *paddings, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, paddings, NULL, output,
                                 qx_mirror_pad_layer());
}
