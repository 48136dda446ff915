// Makes the library's back end AGENT_BACKEND the port of a firmware.
#include "conformance/library_port.h"

// NULL, which the agent reports, if the processor lacks the back end.
const qx_port *qx_port_entry(void)
{
    static qx_context context;
    static qx_port port;
    if (qx_context_init(&context, AGENT_BACKEND) != QX_OK) {
        return NULL;
    }
    port = qx_library_port(&context);
    return &port;
}
