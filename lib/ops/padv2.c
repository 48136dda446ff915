// padv2: fills the output with the value, and copies the input into it.
#include "drivers/move.h"

static void run_padv2(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    qx_fill_output(job, job->inputs[1], move->element_bytes);
    qx_place_input(job);
}

static qx_layer_runner *prepare_padv2(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_padv2;
}

QX_DERIVES_NOTHING(padv2)

const qx_layer_kind qx_padv2_kind = {qx_move_sizes, prepare_padv2, NULL};

qx_status qx_padv2_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                           const qx_tensor *value, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, value, NULL, output, qx_padv2_layer());
}
