// What the file in ops/ of a conversion or a function provides, so that it can be called
// generically.
#ifndef QX_DRIVERS_HANDLER_H
#define QX_DRIVERS_HANDLER_H

#include <qexact/run.h>

#include "core/checks.h"

// The call's structure is checked before these see it. `plan` is the handler's own part of
// call->memory, aligned like it.
typedef struct qx_handler {
    size_t plan_bytes;
    qx_status (*prepare)(const qx_context *context, const qx_call *call, void *plan); // may be NULL
    qx_status (*run)(const qx_context *context, const qx_call *call, void *plan);
} qx_handler;

#define QX_LAYER(...)
#define QX_OPERATION(ID, name, ...) extern const qx_handler qx_##name##_handler;
#include "core/operation_table.h"

#endif
