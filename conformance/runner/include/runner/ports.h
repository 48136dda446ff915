// The ports that are built in: the reference and the library's back ends.
#ifndef RUNNER_PORTS_H
#define RUNNER_PORTS_H

#include <qexact/context.h>
#include <qexact/port.h>

#include "base/problem.h"

// Followed by a catalogued mistake's name.
#define WRONG_PORT_PREFIX "wrong:"

// The port points to the context, so this must stay where it was opened.
typedef struct builtin_port {
    qx_port port;
    qx_context context;
} builtin_port;

// `name` is "ref", a back end, or "lib" for the best one that this processor runs. A back end
// uses the pool of threads, if that has been started.
bool builtin_port_open(builtin_port *opened, const char *name, problem *trouble);

// Lets the context's large calls split over the pool of threads.
void lend_thread_pool(qx_context *context);

// "ref", then each back end that this processor runs; NULL past the last.
const char *builtin_port_name(size_t index);

// One call on any port, from `supports` to `run`, with the memory that it asks for.
qx_status port_compute(const qx_port *port, const qx_call *call);

// Whether a port's name is a path: it has a slash, or ends in ".so".
bool names_shared_object(const char *name);

// Loads a shared object into this process and fills a zeroed *port from it. Returns its handle for
// dlclose, or NULL.
void *load_port(const char *path, qx_port *port, problem *trouble);

#endif
