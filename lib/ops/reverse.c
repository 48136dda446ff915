// reverse: one strided copy, which reads the axes backwards.
#include "drivers/move.h"

static qx_layer_runner *prepare_reverse(const qx_context *context, const qx_call *call,
                                        void *memory)
{
    (void)context;
    const qx_shape *shape = &call->inputs->shape;
    const uint32_t reversed = qx_reduced_dims(call);
    qx_copy_begin(memory, qx_bytes_of(call->inputs->type, 1));
    for (size_t d = shape->rank; d-- > 0;) {
        const qx_track forwards = qx_track_from(shape->dims[d], 0);
        const qx_track backwards = {forwards.length, forwards.length - 1, SIZE_MAX};
        qx_copy_along(memory, forwards.length, (reversed & QX_BIT(d)) != 0 ? backwards : forwards,
                      forwards);
    }
    return qx_run_planned_copy;
}

QX_DERIVES_NOTHING(reverse)

const qx_layer_kind qx_reverse_kind = {qx_copy_sizes, prepare_reverse, NULL};

qx_status qx_reverse_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_reverse_layer());
}
