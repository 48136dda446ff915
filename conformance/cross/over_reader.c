// The library, right in every value, with an add that reads one byte past its second input.
#include <qexact/qexact.h>

#include "conformance/library_port.h"
#include "conformance/trial.h"

static qx_port library;

static qx_status run(void *self, const qx_call *call)
{
    const qx_status status = library.run(self, call);
    if (call->op == QX_OP_ADD && status == QX_OK) {
        const qx_tensor *second = &call->inputs[1];
        (void)((const volatile uint8_t *)second->data)[qx_tensor_bytes(second)];
    }
    return status;
}

const qx_port *qx_port_entry(void)
{
    static qx_context context;
    static qx_port port;
    qx_context_init(&context, NULL);
    port = library = qx_library_port(&context);
    port.run = run;
    return &port;
}
