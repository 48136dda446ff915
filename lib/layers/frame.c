// The memory of a prepared layer: a header, and its kind's plan.
#include "backend.h"
#include "float_mode.h"
#include "layer.h"

typedef struct header {
    const struct header *self; // so that memory which was never prepared, or has moved, shows
    const qx_backend *backend;
    size_t threads;
    qx_layer_runner *run; // NULL if the output is empty
    const void *plan;
    void *scratch;
    uint32_t filled_inputs; // a bit for each of the first 32 that isn't empty
    bool uses_floats;
} header;

#define SLACK (QX_LAYER_ALIGNMENT - QX_MEMORY_ALIGNMENT)

static size_t header_bytes(void)
{
    return qx_round_size_up(sizeof(header), QX_MEMORY_ALIGNMENT);
}

static void *aligned(void *memory)
{
    return (char *)memory + (0 - (uintptr_t)memory) % QX_LAYER_ALIGNMENT;
}

static size_t with_slack(size_t bytes)
{
    return bytes == 0 ? 0 : qx_round_size_up(qx_add_sizes(bytes, SLACK), QX_MEMORY_ALIGNMENT);
}

// tflm-f64 differs from tflm only in its params, so no kernel needs to know it.
static qx_call for_kernels(const qx_call *call)
{
    qx_call plain = *call;
    plain.profile = call->profile == QX_PROFILE_TFLM_F64 ? QX_PROFILE_TFLM : call->profile;
    return plain;
}

qx_layer_sizes qx_frame_sizes(const qx_layer_kind *kind, const qx_context *context,
                              const qx_call *call)
{
    const qx_call plain = for_kernels(call);
    const qx_layer_sizes own =
        qx_elements_of(&call->outputs[0]) != 0 ? kind->sizes(context, &plain) : (qx_layer_sizes){0};
    return (qx_layer_sizes){qx_add_sizes(header_bytes(), with_slack(own.plan_bytes)),
                            with_slack(own.scratch_bytes)};
}

static uint32_t filled_inputs_of(const qx_call *call)
{
    uint32_t filled = 0;
    for (size_t i = 0; i < qx_running_inputs(call) && i < 32; i++) {
        filled |= (uint32_t)(qx_elements_of(&call->inputs[i]) != 0) << i;
    }
    return filled;
}

void qx_frame_prepare(const qx_layer_kind *kind, const qx_context *context, const qx_call *call,
                      void *frame, void *scratch)
{
    void *plan = aligned((char *)frame + header_bytes());
    const qx_call plain = for_kernels(call);
    const bool empty = qx_elements_of(&call->outputs[0]) == 0;
    *(header *)frame = (header){
        .self = frame,
        .backend = context->backend,
        .threads = context->threads,
        .run = empty ? NULL : kind->prepare(context, &plain, plan),
        .plan = plan,
        .scratch = scratch != NULL ? aligned(scratch) : NULL,
        .filled_inputs = filled_inputs_of(call),
        .uses_floats = qx_layer_uses_floats(call),
    };
}

qx_status qx_frame_run(const qx_context *context, const void *frame, const void *const *inputs,
                       void *output)
{
    const header *prepared = frame;
    if (!qx_context_is_set_up(context) || prepared->self != prepared ||
        prepared->backend != context->backend || prepared->threads < context->threads) {
        return QX_ERROR_ARGUMENT;
    }
    if (prepared->run == NULL) {
        return QX_OK;
    }
    if (inputs == NULL || output == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    for (uint32_t i = 0, left = prepared->filled_inputs; left != 0; i++, left >>= 1) {
        if ((left & 1) != 0 && inputs[i] == NULL) {
            return QX_ERROR_ARGUMENT;
        }
    }
    if (QX_FLOAT_LAYERS && prepared->uses_floats && !qx_float_mode_is_standard()) {
        return QX_ERROR_FLOAT_MODE;
    }
    prepared->run(&(qx_layer_job){context, prepared->plan, prepared->scratch, inputs, output});
    return QX_OK;
}

qx_status qx_layer_run(const qx_context *context, const qx_layer *layer, const void *const *inputs,
                       void *output)
{
    if (layer == NULL || layer->memory == NULL || layer->memory_size < header_bytes() ||
        (uintptr_t)layer->memory % QX_MEMORY_ALIGNMENT != 0) {
        return QX_ERROR_ARGUMENT;
    }
    return qx_frame_run(context, layer->memory, inputs, output);
}
