// Layers that are stated by their params alone, as hardware takes them.
#ifndef QX_CORE_STATED_H
#define QX_CORE_STATED_H

#include <qexact/call.h>

// Whether the call's operation and profile can do without scales, and none of its tensors has one.
// Its operands are checked.
bool qx_params_may_stand_alone(const qx_call *call);

static inline bool qx_is_stated_by_params(const qx_call *call)
{
    // A pad without scales fills with 0 anyway, so its params state something only with a value.
    return call->params != NULL && qx_params_may_stand_alone(call) &&
           (call->op != QX_OP_PAD || call->params->output_offset != 0);
}

#endif
