// Loads a shared object's port and answers requests with it.
#include "port_server.h"

#include <dlfcn.h>
#include <string.h>

#include "conformance/request.h"
#include "vectors/arena.h"

// Fields that an older port doesn't know stay NULL; those of a newer one are left out.
static bool adopt_port(const qx_port *given, qx_port *port, problem *trouble)
{
    const size_t least = offsetof(qx_port, run) + sizeof port->run;
    if (given == NULL) {
        return PROBLEM(trouble, "qx_port_entry returned NULL");
    }
    if (given->abi_version != QX_PORT_ABI_VERSION) {
        return PROBLEM(trouble,
                       "the port has ABI version %u, but this qx has version %d (rebuild it with "
                       "this qx's headers and .abi_version = QX_PORT_ABI_VERSION)",
                       (unsigned)given->abi_version, QX_PORT_ABI_VERSION);
    }
    if (given->size < least || given->size % _Alignof(qx_port) != 0) {
        return PROBLEM(trouble, "the port's size is %u (set .size = sizeof(qx_port))",
                       (unsigned)given->size);
    }
    memcpy(port, given, given->size < sizeof *port ? given->size : sizeof *port);
    if (port->name == NULL || port->name[0] == '\0') {
        return PROBLEM(trouble, "the port has no name (set .name)");
    }
    return port->run != NULL || PROBLEM(trouble, "the port has no run function (set .run)");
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

static void put(void *self, const uint8_t *bytes, size_t count)
{
    fwrite(bytes, 1, count, self);
}

static bool answer_question(FILE *in, FILE *out, qx_trial *trial)
{
    port_question question;
    if (fread(&question, sizeof question, 1, in) != 1) {
        return false;
    }
    arena memory = {0};
    uint8_t *bytes = arena_take(&memory, question.request_bytes, 1);
    qx_wire_bytes request = {bytes, fread(bytes, 1, question.request_bytes, in)};
    trial->placements = question.placements;
    trial->variation = (uint32_t)question.variation;
    const qx_findings found =
        qx_try_request(&(qx_wire_in){.get = qx_get_from_bytes, .self = &request}, trial);
    qx_put_reply(&(qx_wire_out){put, out}, trial, &found);
    guarded_room_reset();
    arena_clear(&memory);
    return !ferror(in) && !feof(in) && fflush(out) == 0;
}

void port_server_run(const void *user, int requests, int replies)
{
    static qx_port port;
    static qx_trial trial = {.port = &port, .span = PORT_SERVER_SPAN};
    const port_server *server = user;
    // Static, as they stay open until this process ends.
    static FILE *in;
    static FILE *out;
    in = fdopen(requests, "rb");
    out = fdopen(replies, "wb");
    void *library = dlopen(server->path, RTLD_NOW | RTLD_LOCAL);
    port_greeting greeting = {0};
    greeting.loaded = find_port(library, &port, &greeting.words);
    if (greeting.loaded) {
        problem_write(&greeting.words, "%s", port.name);
    }
    if (in == NULL || out == NULL || fwrite(&greeting, sizeof greeting, 1, out) != 1 ||
        fflush(out) != 0 || !greeting.loaded) {
        return;
    }
    guarded_room_open(&trial, server->seen);
    while (answer_question(in, out, &trial)) {
    }
    dlclose(library); // its destructors may write coverage data
}
