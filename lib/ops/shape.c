// shape: writes the dimensions that it was prepared with.
#include "drivers/move.h"

static void run_shape(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    for (size_t d = 0; d < move->input.rank; d++) {
        qx_store_element(move->element_bytes == sizeof(int64_t) ? QX_I64 : QX_I32, job->output, d,
                         (int64_t)move->input.dims[d]);
    }
}

static qx_layer_runner *prepare_shape(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_shape;
}

QX_DERIVES_NOTHING(shape)

const qx_layer_kind qx_shape_kind = {qx_move_sizes, prepare_shape, NULL};

qx_status qx_shape_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                           const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_shape_layer());
}
