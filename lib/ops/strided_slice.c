// strided_slice: one strided copy, from the begin, end and stride of each dimension.
#include "drivers/move.h"

typedef struct strided_slice_plan {
    qx_move move;
    qx_slicing slicing;
    uint32_t begin_mask;
    uint32_t end_mask;
    uint32_t shrink_mask;
    bool offset;
} strided_slice_plan;

// A negative position counts from the end. It may be one step outside, in the stride's direction.
static int64_t slice_position(int64_t position, int64_t length, bool backwards)
{
    const int64_t least = backwards ? -1 : 0;
    position += position < 0 ? length : 0;
    return position < least ? least : position > length + least ? length + least : position;
}

// False if the entry doesn't give as many indices as the output has.
static bool track_slice_entry(const qx_layer_job *job, size_t d, qx_track *track)
{
    const strided_slice_plan *plan = job->plan;
    const size_t k = plan->slicing.entries[d];
    const int64_t length = (int64_t)track->length;
    const int64_t stride = qx_index_at(job, 3, k);
    const bool backwards = stride < 0;
    int64_t begin = backwards ? length - 1 : 0;
    int64_t end = backwards ? -1 : length;
    if ((plan->begin_mask & QX_BIT(k)) == 0) {
        begin = slice_position(qx_index_at(job, 1, k), length, backwards);
    }
    track->start = (size_t)begin;
    track->step = (size_t)stride;
    if ((plan->shrink_mask & QX_BIT(k)) != 0) {
        return stride > 0 && begin < length;
    }
    if ((plan->end_mask & QX_BIT(k)) == 0) {
        end =
            slice_position(qx_index_at(job, 2, k) + (plan->offset ? begin : 0), length, backwards);
    }
    const int64_t span = backwards ? begin - end : end - begin;
    const size_t step = (size_t)(backwards ? -stride : stride);
    return span > 0 && step != 0 && ((size_t)span - 1) / step + 1 == plan->slicing.lengths[d];
}

static void run_strided_slice(const qx_layer_job *job)
{
    const strided_slice_plan *plan = job->plan;
    qx_copy copy;
    qx_copy_begin(&copy, plan->move.element_bytes);
    for (size_t d = plan->move.input.rank; d-- > 0;) {
        const size_t count = plan->slicing.lengths[d];
        qx_track from = qx_track_from(plan->move.input.dims[d], 0);
        if (!qx_indices_fit(job, plan->slicing.entries[d] == QX_NO_ENTRY ||
                                     track_slice_entry(job, d, &from))) {
            return;
        }
        qx_copy_along(&copy, count, from, qx_track_from(count, 0));
    }
    qx_copy_run(job->context, &copy, job->inputs[0], job->output);
}

static qx_layer_sizes strided_slice_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(strided_slice_plan)};
}

static qx_layer_runner *prepare_strided_slice(const qx_context *context, const qx_call *call,
                                              void *memory)
{
    (void)context;
    strided_slice_plan *plan = memory;
    qx_plan_move(call, &plan->move);
    plan->slicing = qx_slicing_of(call);
    plan->begin_mask = (uint32_t)call->attrs->begin_mask;
    plan->end_mask = (uint32_t)call->attrs->end_mask;
    plan->shrink_mask = (uint32_t)call->attrs->shrink_axis_mask;
    plan->offset = call->attrs->offset;
    return run_strided_slice;
}

QX_DERIVES_NOTHING(strided_slice)

const qx_layer_kind qx_strided_slice_kind = {strided_slice_sizes, prepare_strided_slice, NULL};

qx_status qx_strided_slice_prepare(const qx_context *context, qx_layer *layer,
                                   const qx_tensor *inputs, size_t input_count,
                                   const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, inputs, input_count, output, qx_strided_slice_layer());
}
