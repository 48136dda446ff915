// batch_to_space_nd: interleaves the images of the batch as blocks of pixels.
#include "drivers/move.h"

QX_DERIVES_NOTHING(batch_to_space_nd)

const qx_layer_kind qx_batch_to_space_nd_kind = {qx_move_sizes, qx_prepare_batch_blocks, NULL};

qx_status qx_batch_to_space_nd_prepare(const qx_context *context, qx_layer *layer,
                                       const qx_tensor *input, const qx_tensor *block_shape,
                                       const qx_tensor *crops, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, block_shape, crops, output,
                                 qx_batch_to_space_nd_layer());
}
