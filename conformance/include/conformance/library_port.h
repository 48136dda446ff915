// The library as a port. Freestanding.
#ifndef CONFORMANCE_LIBRARY_PORT_H
#define CONFORMANCE_LIBRARY_PORT_H

#include <qexact/context.h>
#include <qexact/port.h>

// Named after the context's back end. The context must outlive the port.
qx_port qx_library_port(qx_context *context);

#endif
