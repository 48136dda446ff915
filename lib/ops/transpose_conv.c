// transpose_conv: each output pixel gathers the taps that reach it, so no sums are kept in memory.
#include "drivers/typed_layer.h"
#include "drivers/weighted.h"

qx_status qx_derive_transpose_conv(const qx_derivation *derivation)
{
    return qx_derive_weighted(derivation);
}

const qx_layer_kind qx_transpose_conv_kind = {qx_matrix_sizes, qx_prepare_matrix,
                                              qx_weighted_takes_params};

qx_status qx_transpose_conv_prepare(const qx_context *context, qx_layer *layer,
                                    const qx_tensor *input, const qx_tensor *filter,
                                    const qx_tensor *bias, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, filter, bias, output,
                                 qx_transpose_conv_layer());
}
