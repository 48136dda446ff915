// pack: a concatenation of pieces of length 1.
#include "drivers/join.h"
#include "drivers/move.h"

static qx_layer_runner *prepare_pack(const qx_context *context, const qx_call *call, void *memory)
{
    (void)context;
    return qx_prepare_joining(call, memory, qx_new_axis_of(call));
}

QX_DERIVES_NOTHING(pack)

const qx_layer_kind qx_pack_kind = {qx_joining_sizes, prepare_pack, NULL};

qx_status qx_pack_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *inputs,
                          size_t input_count, const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, inputs, input_count, output, qx_pack_layer());
}
