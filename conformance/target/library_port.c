// The library as a port.
#include "conformance/library_port.h"

#include <qexact/run.h>

static size_t memory_needed(void *self, const qx_call *call)
{
    return qx_call_memory_needed(self, call);
}

static qx_status prepare(void *self, const qx_call *call)
{
    return qx_call_prepare(self, call);
}

static qx_status run(void *self, const qx_call *call)
{
    return qx_call_run(self, call);
}

qx_port qx_library_port(qx_context *context)
{
    return (qx_port){
        .size = sizeof(qx_port),
        .abi_version = QX_PORT_ABI_VERSION,
        .name = qx_context_backend(context),
        .self = context,
        .thread_safe = true,
        .run = run,
        .memory_needed = memory_needed,
        .prepare = prepare,
    };
}
