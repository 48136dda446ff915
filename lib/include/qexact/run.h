// Running a call on the library's kernels: size its memory, prepare it once, run it many times.
#ifndef QEXACT_RUN_H
#define QEXACT_RUN_H

#include "call.h"
#include "context.h"

// The bytes that call->memory must hold. A call that will be refused gets a size too, so that
// qx_call_prepare can say what is wrong with it.
QX_API size_t qx_call_memory_needed(const qx_context *context, const qx_call *call);

// Checks the call's descriptions, and keeps what can be worked out ahead in call->memory.
// Gives any status of types.h, with call->reason filled.
QX_API qx_status qx_call_prepare(const qx_context *context, const qx_call *call);

// Computes the outputs. Since qx_call_prepare, only the values in the inputs may have changed,
// and not a layer's weights or bias. A layer's params are derived afresh; call->params isn't read.
//
// Gives the errors of the operation's typed function that depend on those values, and
// QX_ERROR_ARGUMENT if the call wasn't prepared.
QX_API qx_status qx_call_run(const qx_context *context, const qx_call *call);

#endif
