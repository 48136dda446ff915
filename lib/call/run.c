// The generic call: checks it once, then hands it to its operation's handler.
#include <qexact/run.h>

#include "core/checks.h"
#include "core/operations.h"
#include "handlers.h"

static const qx_handler *const handlers[QX_OP_COUNT] = {
    [QX_OP_QUANTIZE] = &qx_quantize_handler,
    [QX_OP_QUANTIZE_SYMMETRIC] = &qx_quantize_symmetric_handler,
    [QX_OP_CHOOSE_SCALE] = &qx_choose_scale_handler,
    [QX_OP_DEQUANTIZE] = &qx_dequantize_handler,
    [QX_OP_REQUANTIZE] = &qx_requantize_handler,
    [QX_OP_QUANTIZE_MULTIPLIER] = &qx_quantize_multiplier_handler,
    [QX_OP_RESCALE] = &qx_rescale_handler,
    [QX_OP_ACTIVATION_RANGE] = &qx_activation_range_handler,
    [QX_OP_CONV_MULTIPLIER] = &qx_conv_multiplier_handler,
    [QX_OP_CONV_PARAMS] = &qx_conv_params_handler,
    [QX_OP_BROADCAST_SHAPE] = &qx_broadcast_shape_handler,
};

static const qx_handler *handler_of(const qx_call *call)
{
    return qx_op_is_layer(call->op) ? &qx_layer_handler : handlers[call->op];
}

// call->memory opens with a mark that says what was prepared there; the handler's plan follows.
#define MARK_BYTES QX_MEMORY_ALIGNMENT

static uint32_t mark_of(const qx_call *call)
{
    return 0x71780000U ^ (uint32_t)call->op << 8 ^ (uint32_t)call->profile;
}

static bool holds_memory(const qx_call *call, size_t bytes)
{
    return call->memory != NULL && (uintptr_t)call->memory % QX_MEMORY_ALIGNMENT == 0 &&
           call->memory_size >= bytes;
}

static qx_status check_for_library(const qx_context *context, const qx_call *call)
{
    QX_TRY(call != NULL ? qx_check_call(call) : QX_ERROR_ARGUMENT);
    if (qx_context_backend(context) == NULL) {
        return qx_refuse(call->reason, QX_ERROR_ARGUMENT, "context", "wasn't set up");
    }
    if (call->profile == QX_PROFILE_EXACT) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "profile", "is the reference's alone");
    }
    return QX_OK;
}

static size_t memory_of_checked_call(const qx_context *context, const qx_call *call)
{
    const qx_handler *handler = handler_of(call);
    return MARK_BYTES + (handler->plan_bytes != NULL ? handler->plan_bytes(context, call) : 0);
}

size_t qx_call_memory_needed(const qx_context *context, const qx_call *call)
{
    return check_for_library(context, call) == QX_OK ? memory_of_checked_call(context, call)
                                                     : MARK_BYTES;
}

qx_status qx_call_prepare(const qx_context *context, const qx_call *call)
{
    if (call != NULL && holds_memory(call, MARK_BYTES)) {
        memset(call->memory, 0, MARK_BYTES);
    }
    QX_TRY(check_for_library(context, call));
    if (!holds_memory(call, memory_of_checked_call(context, call))) {
        return qx_refuse(call->reason, QX_ERROR_MEMORY, "memory",
                         "is misaligned, or smaller than qx_call_memory_needed");
    }
    const qx_handler *handler = handler_of(call);
    if (handler->prepare != NULL) {
        QX_TRY(handler->prepare(context, call, (char *)call->memory + MARK_BYTES));
    }
    const uint32_t mark = mark_of(call);
    memcpy(call->memory, &mark, sizeof mark);
    return QX_OK;
}

static bool is_prepared(const qx_call *call)
{
    if ((uint32_t)call->op >= QX_OP_COUNT || !holds_memory(call, MARK_BYTES)) {
        return false;
    }
    uint32_t mark = 0;
    memcpy(&mark, call->memory, sizeof mark);
    return mark == mark_of(call);
}

qx_status qx_call_run(const qx_context *context, const qx_call *call)
{
    if (call == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (!is_prepared(call)) {
        return qx_refuse(call->reason, QX_ERROR_ARGUMENT, "call", "wasn't prepared");
    }
    return handler_of(call)->run(context, call, (char *)call->memory + MARK_BYTES);
}
