// fill: repeats the value.
#include "drivers/move.h"

static void run_fill(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    qx_fill_output(job, job->inputs[0], move->element_bytes);
}

static qx_layer_runner *prepare_fill(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_fill;
}

QX_DERIVES_NOTHING(fill)

const qx_layer_kind qx_fill_kind = {qx_move_sizes, prepare_fill, NULL};

qx_status qx_fill_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *value,
                          const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, value, 1, output, qx_fill_layer());
}
