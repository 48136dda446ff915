// A port for exported programs: the library, or with these macros a spoiled one.
#include <qexact/port.h>
#include <qexact/qexact.h>

#ifndef FLAW
#define FLAW
#endif
#ifndef PREPARE_FLAW
#define PREPARE_FLAW
#endif

static qx_status run(void *self, const qx_call *call)
{
    qx_status status = qx_call_run(self, call);
    FLAW;
    return status;
}

static size_t memory_needed(void *self, const qx_call *call)
{
    return qx_call_memory_needed(self, call);
}

static qx_status prepare(void *self, const qx_call *call)
{
    qx_status status = qx_call_prepare(self, call);
    PREPARE_FLAW;
    return status;
}

const qx_port *qx_port_entry(void)
{
    static qx_context context;
    static const qx_port port = {
        .size = sizeof port,
        .abi_version = QX_PORT_ABI_VERSION,
        .name = "library",
        .self = &context,
        .run = run,
        .memory_needed = memory_needed,
        .prepare = prepare,
    };
    return qx_context_init(&context, NULL) == QX_OK ? &port : NULL;
}
