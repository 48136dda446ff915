// A port of libqexact that knows only its public headers. $BACKEND names the back end.
#include <qexact/qexact.h>
#include <stdlib.h>

static size_t memory_needed(void *context, const qx_call *call)
{
    return qx_call_memory_needed(context, call);
}

static qx_status prepare(void *context, const qx_call *call)
{
    return qx_call_prepare(context, call);
}

static qx_status run(void *context, const qx_call *call)
{
    return qx_call_run(context, call);
}

const qx_port *qx_port_entry(void)
{
    static qx_context context;
    static const qx_port port = {
        .size = sizeof(qx_port),
        .abi_version = QX_PORT_ABI_VERSION,
        .name = "consumer",
        .self = &context,
        .run = run,
        .memory_needed = memory_needed,
        .prepare = prepare,
    };
    if (qx_context_init(&context, getenv("BACKEND")) != QX_OK) {
        exit(EXIT_FAILURE);
    }
    return &port;
}
