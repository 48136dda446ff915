// The port "xnnpack": XNNPACK's operators as Debian 12 ships them, on one thread. It does its own
// arithmetic, whatever the call's profile.
#include <cpuinfo.h>
#include <xnnpack.h>

#include "core/elements.h"
#include "peers.h"
#include "xnnpack_layers.h"

// XNNPACK binds addresses in a step of its own, which is repeated only when they change.
typedef struct plan {
    xnn_operator_t operation;
    const struct recipe *recipe;
    const void *bound_input;
    void *bound_output;
} plan;

typedef struct recipe {
    qx_op op;
    qx_type from;
    qx_type to;
    enum xnn_status (*create)(const qx_call *call, xnn_operator_t *operation);
    enum xnn_status (*bind)(xnn_operator_t operation, const qx_call *call);
} recipe;

static enum xnn_status create_quantize(const qx_call *call, xnn_operator_t *operation)
{
    const qx_tensor *codes = &call->outputs[0];
    return xnn_create_convert_nc_f32_qs8(1, 1, 1, codes->quantization.scales[0],
                                         (int8_t)qx_zero_point_of(codes, 0),
                                         call->attrs->narrow ? -127 : -128, 127, 0, operation);
}

static enum xnn_status bind_quantize(xnn_operator_t operation, const qx_call *call)
{
    return xnn_setup_convert_nc_f32_qs8(operation, qx_elements_of(call->inputs),
                                        call->inputs[0].data, call->outputs[0].data, NULL);
}

static enum xnn_status create_dequantize(const qx_call *call, xnn_operator_t *operation)
{
    const qx_tensor *codes = &call->inputs[0];
    return xnn_create_convert_nc_qs8_f32(1, 1, 1, codes->quantization.scales[0],
                                         (int8_t)qx_zero_point_of(codes, 0), 0, operation);
}

static enum xnn_status bind_dequantize(xnn_operator_t operation, const qx_call *call)
{
    return xnn_setup_convert_nc_qs8_f32(operation, qx_elements_of(call->inputs),
                                        call->inputs[0].data, call->outputs[0].data, NULL);
}

static enum xnn_status create_f16(const qx_call *call, xnn_operator_t *operation)
{
    (void)call;
    return xnn_create_convert_nc_f16_f32(1, 1, 1, 0, operation);
}

static enum xnn_status bind_f16(xnn_operator_t operation, const qx_call *call)
{
    return xnn_setup_convert_nc_f16_f32(operation, qx_elements_of(call->inputs),
                                        call->inputs[0].data, call->outputs[0].data, NULL);
}

static const recipe recipes[] = {
    {QX_OP_QUANTIZE, QX_F32, QX_I8, create_quantize, bind_quantize},
    {QX_OP_DEQUANTIZE, QX_I8, QX_F32, create_dequantize, bind_dequantize},
    {QX_OP_DEQUANTIZE, QX_F16, QX_F32, create_f16, bind_f16},
    {QX_OP_FULLY_CONNECTED, QX_I8, QX_I8, create_xnnpack_weighted, bind_xnnpack_weighted},
    {QX_OP_CONV2D, QX_I8, QX_I8, create_xnnpack_weighted, bind_xnnpack_weighted},
    {QX_OP_DEPTHWISE_CONV2D, QX_I8, QX_I8, create_xnnpack_weighted, bind_xnnpack_weighted},
    {QX_OP_ADD, QX_I8, QX_I8, create_xnnpack_add, bind_xnnpack_add},
};

static const recipe *recipe_for(const qx_call *call)
{
    const qx_tensor *input = &call->inputs[0];
    const qx_tensor *output = &call->outputs[0];
    if (input->quantization.per_channel || output->quantization.per_channel ||
        call->attrs->has_scale_f64) {
        return NULL;
    }
    for (size_t i = 0; i < sizeof recipes / sizeof recipes[0]; i++) {
        const recipe *row = &recipes[i];
        if (row->op == call->op && row->from == input->type && row->to == output->type) {
            return row;
        }
    }
    return NULL;
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    (void)call;
    return sizeof(plan);
}

static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    plan *state = call->memory;
    *state = (plan){.recipe = recipe_for(call)};
    const bool created = state->recipe != NULL &&
                         state->recipe->create(call, &state->operation) == xnn_status_success;
    return created ? QX_OK : QX_UNSUPPORTED;
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    plan *state = call->memory;
    const qx_tensor *input = &call->inputs[0];
    void *output = call->outputs[0].data;
    if (state->bound_input != input->data || state->bound_output != output) {
        if (state->recipe->bind(state->operation, call) != xnn_status_success) {
            return QX_ERROR_ARGUMENT;
        }
        state->bound_input = input->data;
        state->bound_output = output;
    }
    return xnn_run_operator(state->operation, NULL) == xnn_status_success ? QX_OK
                                                                          : QX_ERROR_ARGUMENT;
}

static void release(const qx_call *call)
{
    xnn_delete_operator(((plan *)call->memory)->operation);
}

// XNNPACK picks its kernels once, from cpuinfo's flags, and each AVX-512 one asks for avx512f.
static void hide_avx512(void)
{
#if CPUINFO_ARCH_X86 || CPUINFO_ARCH_X86_64
    cpuinfo_isa.avx512f = false;
    cpuinfo_isa.avx512bw = false;
    cpuinfo_isa.avx512dq = false;
    cpuinfo_isa.avx512vl = false;
#endif
}

bool open_xnnpack(bool hold_to_avx2, entrant *peer)
{
    if (!cpuinfo_initialize()) {
        return false;
    }
    if (hold_to_avx2) {
        hide_avx512();
    }
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, "xnnpack", NULL, true, run, NULL,
                 memory_needed, prepare, 0},
        .outputs = MAY_DIFFER,
        .release = release,
    };
    return xnn_initialize(NULL) == xnn_status_success;
}
