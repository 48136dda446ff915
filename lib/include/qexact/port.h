// The port contract: a port is anything that answers calls.
//
// For each call the runner asks `supports`, gives the call `memory_needed` bytes, calls `prepare`
// once and `run` one or more times. From then on only the values in the inputs may change, and
// never a layer's weights or bias. `supports` and `memory_needed` must not depend on any values.
//
// `prepare` or `run` may refuse the call or answer QX_UNSUPPORTED, and has then written no
// output. Only `run` is required.
#ifndef QEXACT_PORT_H
#define QEXACT_PORT_H

#include "call.h"

#define QX_PORT_ABI_VERSION 1

// Only ever grows at its end; `size` tells the runner which fields a port knows.
typedef struct qx_port {
    uint32_t size;        // sizeof(qx_port)
    uint32_t abi_version; // QX_PORT_ABI_VERSION
    const char *name;
    void *self;       // the port's own; passed to each function below
    bool thread_safe; // whether different calls may run at once
    qx_status (*run)(void *self, const qx_call *call);
    bool (*supports)(void *self, const qx_call *call);
    size_t (*memory_needed)(void *self, const qx_call *call);
    qx_status (*prepare)(void *self, const qx_call *call);
    size_t reserved; // 0. A port that ends before it gets no call that was invalid in release 0.1
} qx_port;

// The port's author defines this; the library doesn't. A shared object exports it, and the firmware
// agent and exported programs link to it. It is called once, and its port must last.
QX_API const qx_port *qx_port_entry(void);

#endif
