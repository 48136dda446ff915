// sqrt: the f32 nearest to the root.
#include "drivers/real_functions.h"
#include "drivers/typed_layer.h"

static uint32_t sqrt_of_bits(uint32_t bits)
{
    const uint32_t infinity = 0x7f800000;
    if (bits << 1 == 0 || bits == infinity) {
        return bits;
    }
    return bits > infinity ? 0x7fc00000 : qx_bits_of_f32(qx_sqrtf(qx_f32_of_bits(bits)));
}

static void run_sqrt(const qx_layer_job *job)
{
    const size_t count = *(const size_t *)job->plan;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = (uint32_t)qx_load_element(QX_F32, job->inputs[0], i);
        qx_store_element(QX_F32, job->output, i, sqrt_of_bits(bits));
    }
}

static qx_layer_sizes sqrt_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(size_t)};
}

static qx_layer_runner *prepare_sqrt(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    *(size_t *)plan = qx_elements_of(&call->inputs[0]);
    return run_sqrt;
}

qx_status qx_derive_sqrt(const qx_derivation *derivation)
{
    (void)derivation;
    return QX_OK;
}

const qx_layer_kind qx_sqrt_kind = {sqrt_sizes, prepare_sqrt, NULL};

qx_status qx_sqrt_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                          const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_sqrt_layer());
}
