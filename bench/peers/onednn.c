// oneDNN's i8 convolution, with weights in the layout that it prefers. A fully connected layer is
// a 1x1 convolution of one row of pixels.
#include <dnnl.h>

#include "core/layers.h"
#include "peers.h"

// Of the OpenMP library that oneDNN is linked with, which needn't be this compiler's.
void omp_set_num_threads(int threads);

enum {
    INPUT,
    WEIGHTS,
    BIAS,
    OUTPUT,
    OPERANDS
};

typedef struct plan {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_attr_t attributes;
    dnnl_primitive_desc_t choice;
    dnnl_primitive_t convolution;
    dnnl_exec_arg_t operands[OPERANDS];
    float multipliers[];
} plan;

static bool supports(void *self, const qx_call *call)
{
    (void)self;
    return is_per_channel_i8_layer(call);
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    return sizeof(plan) + call->params->channels * sizeof(float);
}

static dnnl_memory_desc_t described(int rank, const size_t *sizes, dnnl_data_type_t type,
                                    dnnl_format_tag_t layout)
{
    dnnl_dims_t dims = {0};
    for (int d = 0; d < rank; d++) {
        dims[d] = (dnnl_dim_t)sizes[d];
    }
    dnnl_memory_desc_t description = {0};
    dnnl_memory_desc_init_by_tag(&description, rank, dims, type, layout);
    return description;
}

static dnnl_memory_desc_t described_image(const qx_tensor *tensor)
{
    const size_t *size = tensor->shape.dims;
    const size_t row[] = {1, size[1], 1, size[0]};
    const size_t image[] = {size[0], size[3], size[1], size[2]};
    return described(4, tensor->shape.rank == 2 ? row : image, dnnl_s8, dnnl_nhwc);
}

static dnnl_memory_desc_t described_weights(const qx_call *call, bool any_layout)
{
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    const size_t height = (size_t)shape.window.along[0].taps;
    const size_t width = (size_t)shape.window.along[1].taps;
    if (call->op == QX_OP_DEPTHWISE_CONV2D) {
        const size_t groups = shape.input_channels;
        return described(5, (size_t[]){groups, shape.channels / groups, 1, height, width}, dnnl_s8,
                         any_layout ? dnnl_format_tag_any : dnnl_hwigo);
    }
    return described(4, (size_t[]){shape.channels, shape.input_channels, height, width}, dnnl_s8,
                     any_layout ? dnnl_format_tag_any : dnnl_ohwi);
}

static bool set_quantization(plan *state, const qx_call *call)
{
    const qx_params *params = call->params;
    for (size_t c = 0; c < params->channels; c++) {
        state->multipliers[c] = channel_multiplier(call, c);
    }
    const int32_t input_zero_point = -params->input_offset;
    return !dnnl_primitive_attr_create(&state->attributes) &&
           !dnnl_primitive_attr_set_output_scales(state->attributes, (dnnl_dim_t)params->channels,
                                                  1 << 1, state->multipliers) &&
           !dnnl_primitive_attr_set_zero_points(state->attributes, DNNL_ARG_SRC, 1, 0,
                                                &input_zero_point) &&
           !dnnl_primitive_attr_set_zero_points(state->attributes, DNNL_ARG_DST, 1, 0,
                                                &params->output_offset);
}

static bool create_convolution(plan *state, const qx_call *call)
{
    const qx_window window = qx_weighted_shape_of(call).window;
    const qx_slide *along = window.along;
    const dnnl_dims_t strides = {along[0].stride, along[1].stride};
    const dnnl_dims_t gaps = {along[0].dilation - 1, along[1].dilation - 1};
    const dnnl_dims_t before = {call->params->padding_top, call->params->padding_left};
    const dnnl_dims_t after = {along[0].padding - before[0], along[1].padding - before[1]};
    const dnnl_memory_desc_t operands[OPERANDS] = {
        described_image(&call->inputs[0]),
        described_weights(call, true),
        described(1, &call->params->channels, dnnl_s32, dnnl_x),
        described_image(&call->outputs[0]),
    };
    dnnl_convolution_desc_t wanted;
    return !dnnl_dilated_convolution_forward_desc_init(
               &wanted, dnnl_forward_inference, dnnl_convolution_direct, &operands[INPUT],
               &operands[WEIGHTS], &operands[BIAS], &operands[OUTPUT], strides, gaps, before,
               after) &&
           !dnnl_primitive_desc_create(&state->choice, &wanted, state->attributes, state->engine,
                                       NULL) &&
           !dnnl_primitive_create(&state->convolution, state->choice);
}

static bool bind(plan *state, size_t operand, int argument, void *data)
{
    state->operands[operand].arg = argument;
    return !dnnl_memory_create(
        &state->operands[operand].memory,
        dnnl_primitive_desc_query_md(state->choice, dnnl_query_exec_arg_md, argument),
        state->engine, data);
}

static bool pack_weights(const plan *state, const qx_call *call)
{
    const dnnl_memory_desc_t plain = described_weights(call, false);
    const dnnl_memory_desc_t *packed =
        dnnl_primitive_desc_query_md(state->choice, dnnl_query_weights_md, 0);
    dnnl_exec_arg_t ends[] = {{DNNL_ARG_FROM, NULL},
                              {DNNL_ARG_TO, state->operands[WEIGHTS].memory}};
    dnnl_primitive_desc_t choice = NULL;
    dnnl_primitive_t reorder = NULL;
    const bool ok =
        !dnnl_memory_create(&ends[0].memory, &plain, state->engine, call->inputs[1].data) &&
        !dnnl_reorder_primitive_desc_create(&choice, &plain, state->engine, packed, state->engine,
                                            NULL) &&
        !dnnl_primitive_create(&reorder, choice) &&
        !dnnl_primitive_execute(reorder, state->stream, 2, ends) &&
        !dnnl_stream_wait(state->stream);
    dnnl_primitive_destroy(reorder);
    dnnl_primitive_desc_destroy(choice);
    dnnl_memory_destroy(ends[0].memory);
    return ok;
}

static void release(const qx_call *call)
{
    const plan *state = call->memory;
    for (size_t i = 0; i < OPERANDS; i++) {
        dnnl_memory_destroy(state->operands[i].memory);
    }
    dnnl_primitive_destroy(state->convolution);
    dnnl_primitive_desc_destroy(state->choice);
    dnnl_primitive_attr_destroy(state->attributes);
    dnnl_stream_destroy(state->stream);
    dnnl_engine_destroy(state->engine);
}

// The benchmark's tensors stay where they are from here on. oneDNN's status of success is 0.
static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    plan *state = call->memory;
    *state = (plan){0};
    if (!dnnl_engine_create(&state->engine, dnnl_cpu, 0) &&
        !dnnl_stream_create(&state->stream, state->engine, dnnl_stream_default_flags) &&
        set_quantization(state, call) && create_convolution(state, call) &&
        bind(state, INPUT, DNNL_ARG_SRC, call->inputs[0].data) &&
        bind(state, WEIGHTS, DNNL_ARG_WEIGHTS, DNNL_MEMORY_ALLOCATE) &&
        bind(state, BIAS, DNNL_ARG_BIAS, call->inputs[2].data) &&
        bind(state, OUTPUT, DNNL_ARG_DST, call->outputs[0].data) && pack_weights(state, call)) {
        return QX_OK;
    }
    release(call);
    return QX_UNSUPPORTED;
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    const plan *state = call->memory;
    const bool ok =
        !dnnl_primitive_execute(state->convolution, state->stream, OPERANDS, state->operands) &&
        !dnnl_stream_wait(state->stream);
    return ok ? QX_OK : QX_ERROR_ARGUMENT;
}

bool open_onednn(bool hold_to_avx2, entrant *peer)
{
    omp_set_num_threads(1);
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, "onednn", NULL, true, run, supports,
                 memory_needed, prepare, 0},
        .outputs = MAY_DIFFER,
        .release = release,
    };
    return !hold_to_avx2 || dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2) == dnnl_success;
}
