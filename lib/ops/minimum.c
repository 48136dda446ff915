// minimum: the lesser of two codes, whatever their scales.
#include "drivers/binary.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_minimum(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

static int32_t minimum_step(const qx_binary *how, int32_t first, int32_t second)
{
    (void)how;
    return first < second ? first : second;
}

static void minimum_kernel(const qx_binary *how, const void *first, const void *second,
                           size_t count, void *output)
{
    qx_step_through(minimum_step, how, first, second, count, output);
}

static qx_layer_runner *prepare_minimum(const qx_context *context, const qx_call *call, void *plan)
{
    return qx_prepare_broadcast(context, call, plan, minimum_kernel);
}

const qx_layer_kind qx_minimum_kind = {qx_binary_sizes, prepare_minimum, NULL};

qx_status qx_minimum_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *first,
                             const qx_tensor *second, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, first, second, NULL, output, qx_minimum_layer());
}
