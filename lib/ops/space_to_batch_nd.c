// space_to_batch_nd: each place in a block of pixels gets images of its own.
#include "drivers/move.h"

QX_DERIVES_NOTHING(space_to_batch_nd)

const qx_layer_kind qx_space_to_batch_nd_kind = {qx_move_sizes, qx_prepare_batch_blocks, NULL};

qx_status qx_space_to_batch_nd_prepare(const qx_context *context, qx_layer *layer,
                                       const qx_tensor *input, const qx_tensor *block_shape,
                                       const qx_tensor *paddings, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, block_shape, paddings, output,
                                 qx_space_to_batch_nd_layer());
}
