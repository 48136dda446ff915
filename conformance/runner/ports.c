// The ports that are built in.
#include "runner/ports.h"

#include <string.h>

#include "base/arena.h"
#include "base/suggestion.h"
#include "base/thread_pool.h"
#include "conformance/library_port.h"
#include "ref/ref.h"

const char *builtin_port_name(size_t index)
{
    if (index == 0) {
        return ref_port.name;
    }
    for (size_t i = 0; qx_backend_name(i) != NULL; i++) {
        qx_context context;
        if (qx_context_init(&context, qx_backend_name(i)) == QX_OK && --index == 0) {
            return qx_backend_name(i);
        }
    }
    return NULL;
}

static bool is_backend(const char *name)
{
    for (size_t i = 0; qx_backend_name(i) != NULL; i++) {
        if (strcmp(name, qx_backend_name(i)) == 0) {
            return true;
        }
    }
    return false;
}

bool builtin_port_open(builtin_port *opened, const char *name, problem *trouble)
{
    if (strcmp(name, ref_port.name) == 0) {
        *opened = (builtin_port){.port = ref_port};
        return true;
    }
    if (qx_context_init(&opened->context, strcmp(name, "lib") == 0 ? NULL : name) == QX_OK) {
        lend_thread_pool(&opened->context);
        opened->port = qx_library_port(&opened->context);
        return true;
    }
    arena memory = {0};
    const char *choices = "lib";
    const char *names[16] = {choices};
    size_t count = 1;
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        choices = arena_print(&memory, "%s, %s", choices, builtin_port_name(i));
        if (count < QX_COUNT_OF(names)) {
            names[count++] = builtin_port_name(i);
        }
    }
    const char *nearest = is_backend(name) ? NULL : nearest_name(name, &(qx_names){names, count});
    problem_write(trouble, "%s '%s'%s (use %s)",
                  is_backend(name) ? "this processor can't run back end" : "no port is named", name,
                  nearest != NULL ? arena_print(&memory, "; did you mean '%s'?", nearest) : "",
                  choices);
    arena_clear(&memory);
    return false;
}

qx_status port_compute(const qx_port *port, const qx_call *call)
{
    if (port->supports != NULL && !port->supports(port->self, call)) {
        return QX_UNSUPPORTED;
    }
    arena memory = {0};
    qx_call given = *call;
    given.memory_size = port->memory_needed != NULL ? port->memory_needed(port->self, call) : 0;
    char *room = arena_take(&memory, given.memory_size + QX_MEMORY_ALIGNMENT, 1);
    given.memory = room + (0 - (uintptr_t)room) % QX_MEMORY_ALIGNMENT;

    qx_status status = port->prepare != NULL ? port->prepare(port->self, &given) : QX_OK;
    if (status == QX_OK) {
        status = port->run(port->self, &given);
    }
    arena_clear(&memory);
    return status;
}

void lend_thread_pool(qx_context *context)
{
    if (thread_pool_size() > 1) {
        (void)qx_context_set_threads(context, thread_pool_for, NULL, thread_pool_size());
    }
}
