// Loads the port of a shared object into this process.
#include <dlfcn.h>
#include <string.h>

#include "base/arena.h"
#include "conformance/trial.h"
#include "runner/ports.h"

static bool adopt_port(const qx_port *given, qx_port *port, problem *trouble)
{
    const qx_port_state state = qx_adopt_port(port, given);
    if (state == QX_PORT_MISSING) {
        return PROBLEM(trouble, "qx_port_entry returned NULL");
    }
    if (state == QX_PORT_OF_OTHER_ABI) {
        return PROBLEM(trouble,
                       "the port has ABI version %u, but this qx has version %d (rebuild it with "
                       "this qx's headers and .abi_version = QX_PORT_ABI_VERSION)",
                       (unsigned)given->abi_version, QX_PORT_ABI_VERSION);
    }
    if (port->size == 0 || given->size % _Alignof(qx_port) != 0) {
        return PROBLEM(trouble, "the port's size is %u (set .size = sizeof(qx_port))",
                       (unsigned)given->size);
    }
    if (port->name == NULL || port->name[0] == '\0') {
        return PROBLEM(trouble, "the port has no name (set .name)");
    }
    return state == QX_PORT_USABLE || PROBLEM(trouble, "the port has no run function (set .run)");
}

bool names_shared_object(const char *name)
{
    const char *ending = strrchr(name, '.');
    return strchr(name, '/') != NULL || (ending != NULL && strcmp(ending, ".so") == 0);
}

static bool find_port(void *library, qx_port *port, problem *trouble)
{
    if (library == NULL) {
        return PROBLEM(trouble, "can't be loaded as a shared object: %s", dlerror());
    }
    const void *symbol = dlsym(library, "qx_port_entry");
    if (symbol == NULL) {
        return PROBLEM(trouble, "exports no qx_port_entry (define it as <qexact/port.h> declares)");
    }
    const qx_port *(*entry)(void) = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    return adopt_port(entry(), port, trouble);
}

void *load_port(const char *path, qx_port *port, problem *trouble)
{
    // Without a slash, dlopen would search the system's folders.
    arena memory = {0};
    void *library =
        dlopen(arena_print(&memory, "%s%s", strchr(path, '/') != NULL ? "" : "./", path),
               RTLD_NOW | RTLD_LOCAL);
    arena_clear(&memory);
    return find_port(library, port, trouble) ? library : NULL;
}
