// split_v: checks the sizes against the outputs, and then is a split.
#include "drivers/join.h"
#include "drivers/move.h"

// A qx_joint follows.
typedef struct split_v_plan {
    size_t slice_bytes; // of one index along the axis
    bool wide;          // whether the sizes are i64
} split_v_plan;

static void run_split_v(const qx_layer_job *job)
{
    const split_v_plan *plan = job->plan;
    const qx_joint *joint = (const qx_joint *)(plan + 1);
    size_t open = 0;
    bool fit = true;
    for (size_t i = 0; i < joint->pieces; i++) {
        const int64_t size = qx_load_element(plan->wide ? QX_I64 : QX_I32, job->inputs[1], i);
        open += size == -1;
        fit = fit && (size == -1 || (uint64_t)size == joint->piece_bytes[i] / plan->slice_bytes);
    }
    if (qx_indices_fit(job, fit && open <= 1)) {
        qx_layer_job parting = *job;
        parting.plan = joint;
        qx_run_parting(&parting);
    }
}

static qx_layer_sizes split_v_sizes(const qx_context *context, const qx_call *call)
{
    return (qx_layer_sizes){.plan_bytes =
                                sizeof(split_v_plan) + qx_parting_sizes(context, call).plan_bytes};
}

static qx_layer_runner *prepare_split_v(const qx_context *context, const qx_call *call,
                                        void *memory)
{
    split_v_plan *plan = memory;
    const qx_layout layout = qx_layout_of(call->inputs, true, (int32_t)qx_axis_of(call));
    *plan = (split_v_plan){qx_bytes_of(call->inputs->type, layout.inner),
                           call->inputs[1].type == QX_I64};
    (void)qx_prepare_parting(context, call, plan + 1);
    return run_split_v;
}

QX_DERIVES_NOTHING(split_v)

const qx_layer_kind qx_split_v_kind = {split_v_sizes, prepare_split_v, NULL};
