// The firmware agent: it answers `qx verify --firmware` and `--serial` with a port, on a target
// that has no heap, printf or timer. docs/firmware.md shows its use.
#ifndef QEXACT_AGENT_H
#define QEXACT_AGENT_H

#include "port.h"

// The porter's way to the host. It may lose or damage bytes, and the port may print on it.
typedef struct qx_agent_link {
    // Waits for at least one byte, and returns how many it stored; 0 at the end of input.
    size_t (*read)(void *self, uint8_t *bytes, size_t capacity);
    // Sends all the bytes, and leaves none waiting in a buffer for more.
    void (*write)(void *self, const uint8_t *bytes, size_t count);
    void *self; // the porter's own; passed to both
} qx_agent_link;

// Answers the host's cases until the end of input or the host's goodbye. `memory`, at any
// alignment, holds the frames and each case's tensors; a case that doesn't fit is reported as too
// large. Too little memory for any case, or a port of another ABI version, is reported to the host.
QX_API void qx_agent_serve(const qx_port *port, const qx_agent_link *link, void *memory,
                           size_t memory_size);

// Lets a case outlive a read past an input, so that it costs no reset.
typedef struct qx_agent_guard {
    // From now on, the fault handler notes an address in the guard, lifts the guard and returns.
    void (*begin)(void *self);
    // Ends that, and raises the guard again. Returns the address that was noted, or 0.
    uintptr_t (*end)(void *self);
    void *self; // the porter's own; passed to both
} qx_agent_guard;

// As qx_agent_serve, and it finds reads past an input's end: each case runs once more for each
// input, moved so that it ends where `memory` does. So the bytes after `memory` must fault when
// they are read, and their address must be a multiple of 16. It needs no more memory. `guard` is
// NULL if every fault ends in a reset.
QX_API void qx_agent_serve_guarded(const qx_port *port, const qx_agent_link *link, void *memory,
                                   size_t memory_size, const qx_agent_guard *guard);

#endif
