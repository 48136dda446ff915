// space_to_depth: each block of pixels becomes one pixel.
#include "drivers/move.h"

QX_DERIVES_NOTHING(space_to_depth)

const qx_layer_kind qx_space_to_depth_kind = {qx_copy_sizes, qx_prepare_depth_blocks, NULL};

qx_status qx_space_to_depth_prepare(const qx_context *context, qx_layer *layer,
                                    const qx_tensor *input, const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_space_to_depth_layer());
}
