// maximum: the greater of two codes, whatever their scales.
#include "drivers/binary.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_maximum(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

static int32_t maximum_step(const qx_binary *how, int32_t first, int32_t second)
{
    (void)how;
    return first > second ? first : second;
}

static void maximum_kernel(const qx_binary *how, const void *first, const void *second,
                           size_t count, void *output)
{
    qx_step_through(maximum_step, how, first, second, count, output);
}

static qx_layer_runner *prepare_maximum(const qx_context *context, const qx_call *call, void *plan)
{
    return qx_prepare_broadcast(context, call, plan, maximum_kernel);
}

const qx_layer_kind qx_maximum_kind = {qx_binary_sizes, prepare_maximum, NULL};

qx_status qx_maximum_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                             const qx_tensor *second, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, first, second, NULL, output, qx_maximum_layer());
}
