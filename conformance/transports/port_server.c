// Loads a shared object's port and answers requests with it.
#include "port_server.h"

#include <dlfcn.h>
#include <string.h>

#include "base/arena.h"
#include "conformance/request.h"
#include "runner/ports.h"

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
    guarded_buffer_reset();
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

    port_greeting greeting = {0};
    void *library = load_port(server->path, &port, &greeting.words);
    greeting.loaded = library != NULL;
    if (greeting.loaded) {
        greeting.of_first_release = port.size <= offsetof(qx_port, reserved);
        problem_write(&greeting.words, "%s", port.name);
    }
    if (in == NULL || out == NULL || fwrite(&greeting, sizeof greeting, 1, out) != 1 ||
        fflush(out) != 0 || !greeting.loaded) {
        return;
    }
    guarded_buffer_open(&trial, server->seen);
    while (answer_question(in, out, &trial)) {
    }
    dlclose(library); // its destructors may write coverage data
}
