// depth_to_space: each pixel becomes a block of pixels.
#include "drivers/move.h"

QX_DERIVES_NOTHING(depth_to_space)

const qx_layer_kind qx_depth_to_space_kind = {qx_copy_sizes, qx_prepare_depth_blocks, NULL};

qx_status qx_depth_to_space_prepare(const qx_context *context, qx_layer *layer,
                                    const qx_tensor *input, const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_depth_to_space_layer());
}
