// Serves the library behind the agent. A fuzzer can't guess a CRC, so the bytes come twice: as a
// request in sound frames, and then bare on the line.
#include "conformance/request.h"
#include "conformance/frame.h"
#include "conformance/library_port.h"
#include "fuzzer.h"
#include "runner/exchange.h"

#include <qexact/agent.h>
#include <stdlib.h>

#define PAYLOAD 200
#define AGENT_MEMORY ((size_t)96 * 1024)

static size_t read_line(void *self, uint8_t *bytes, size_t capacity)
{
    const size_t left = ((const qx_wire_bytes *)self)->left;
    const size_t count = left < capacity ? left : capacity;
    return count != 0 && qx_get_from_bytes(self, bytes, count) ? count : 0;
}

static void drop_bytes(void *self, const uint8_t *bytes, size_t count)
{
    (void)self;
    (void)bytes;
    (void)count;
}

static void put_frame(qx_slot *line, qx_frame_kind kind, size_t offset, const uint8_t *bytes,
                      size_t count)
{
    uint8_t buffer[64];
    qx_frame_writer writer = {
        .sink = {append_to_slot, line}, .buffer = buffer, .capacity = sizeof buffer};
    qx_frame_begin(
        &writer, &(qx_frame_header){QX_FRAME_VERSION, (uint8_t)kind, 1, (uint32_t)offset, PAYLOAD});
    qx_frame_put(&writer, bytes, count);
    qx_frame_end(&writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    qx_context context;
    qx_slot line = {malloc(4 * size + 256), 0};
    void *memory = malloc(AGENT_MEMORY);
    if (line.start == NULL || memory == NULL || qx_context_init(&context, "scalar") != QX_OK) {
        abort();
    }
    put_frame(&line, QX_FRAME_HELLO, 0, bytes, 0);
    for (size_t at = 0; at < size; at += PAYLOAD) {
        put_frame(&line, QX_FRAME_REQUEST, at, bytes + at,
                  size - at < PAYLOAD ? size - at : PAYLOAD);
    }
    append_to_slot(&line, bytes, size);

    qx_wire_bytes unread = {line.start, line.size};
    const qx_port port = qx_library_port(&context);
    qx_agent_serve(&port, &(qx_agent_link){read_line, drop_bytes, &unread}, memory, AGENT_MEMORY);
    free(memory);
    free(line.start);
    return 0;
}
