// The firmware's side of the link. It only ever answers; the host keeps the time and repeats
// itself.
#include <qexact/agent.h>

#include "conformance/frame.h"
#include "conformance/request.h"
#include "core/elements.h"

// Each of the two buffers gets this share of the memory.
#define BUFFER_SHARE 32
#define MIN_BUFFER_BYTES (64 + QX_FRAME_OVERHEAD)
#define MAX_BUFFER_BYTES (QX_FRAME_MAX_PAYLOAD + QX_FRAME_OVERHEAD)

typedef enum phase {
    UNGREETED,
    AWAITING_CASE,
    RECEIVING,
    REPLYING,
    FINISHED
} phase;

// A pointer, so that only firmware with a guard links qx_trial_run_at_edge.
typedef qx_over_read (*last_check)(qx_trial *trial, qx_slot spare, const qx_agent_guard *guard,
                                   qx_findings *found);

typedef struct agent {
    const qx_agent_link *link;
    last_check check;
    const qx_agent_guard *guard;
    uint8_t *input; // as large as the reader's buffer
    qx_wire_bytes unread;
    qx_frame_reader reader; // its buffer serves for writing too, once a frame has been dealt with
    qx_slot room;
    phase now;
    bool frame_waits; // the reader's frame cut a case short, and is still to be dealt with
    uint16_t sequence;
    uint32_t received; // bytes of this case's request
    qx_port_state port_state;
    uint32_t port_abi;
    qx_port port;
    qx_trial trial;
    qx_findings found;
    qx_over_read over_read;
} agent;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static qx_frame_writer begin_answer(const agent *self, qx_frame_kind kind, uint32_t offset,
                                    bool more)
{
    qx_frame_writer writer = {.sink = {self->link->write, self->link->self},
                              .buffer = self->reader.buffer,
                              .capacity = self->reader.capacity};
    qx_frame_begin(&writer, &(qx_frame_header){QX_FRAME_VERSION, (uint8_t)kind,
                                               self->reader.header.sequence, offset, more});
    return writer;
}

static void say(const agent *self, qx_frame_kind kind, uint32_t offset)
{
    qx_frame_writer writer = begin_answer(self, kind, offset, false);
    qx_frame_end(&writer);
}

static void greet(const agent *self)
{
    qx_frame_writer writer = begin_answer(self, QX_FRAME_GREETING, 0, false);
    const qx_wire_out out = {qx_frame_put, &writer};
    qx_put_number(&out, QX_WIRE_VERSION);
    qx_put_number(&out, self->port_state);
    qx_put_number(&out, self->port_abi);
    qx_put_number(&out, self->room.size);
    qx_put_number(&out, self->reader.capacity - QX_FRAME_OVERHEAD);
    qx_put_text(&out, self->port.name);
    qx_put_number(&out, QX_WIRE_EMPTY_PARAMS);
    qx_put_number(&out, self->check != NULL);
    qx_frame_end(&writer);
}

// Passes on one stretch of what is put, so that a reply needs no copy.
typedef struct window {
    size_t start;
    size_t end;
    size_t position;
    qx_frame_writer *writer;
} window;

static void put_through_window(void *self, const uint8_t *bytes, size_t count)
{
    window *seen = self;
    const size_t from = seen->position > seen->start ? seen->position : seen->start;
    const size_t to = smaller(seen->position + count, seen->end);
    if (from < to) {
        qx_frame_put(seen->writer, bytes + (from - seen->position), to - from);
    }
    seen->position += count;
}

static void put_agent_reply(const qx_wire_out *out, const agent *self)
{
    qx_put_reply(out, &self->trial, &self->found);
    if (self->over_read.address != 0) {
        qx_put_number(out, self->over_read.input);
        qx_put_number(out, self->over_read.distance);
        qx_put_number(out, self->over_read.address);
    }
}

static void send_reply(const agent *self, uint32_t offset)
{
    window seen = {0};
    const qx_wire_out out = {put_through_window, &seen};
    put_agent_reply(&out, self);
    const size_t start = smaller(offset, seen.position);
    const size_t end = start + smaller(self->reader.header.limit, seen.position - start);
    qx_frame_writer writer = begin_answer(self, QX_FRAME_REPLY, offset, end < seen.position);
    seen = (window){.start = start, .end = end, .writer = &writer};
    put_agent_reply(&out, self);
    qx_frame_end(&writer);
}

// False at the end of input.
static bool read_frame(agent *self)
{
    for (;;) {
        if (self->unread.left == 0) {
            self->unread.next = self->input;
            self->unread.left =
                self->link->read(self->link->self, self->input, self->reader.capacity);
        }
        if (self->unread.left == 0) {
            return false;
        }
        self->unread.left--;
        const qx_frame_event event = qx_frame_take(&self->reader, *self->unread.next++);
        if (event == QX_FRAME_WHOLE && self->reader.header.version == QX_FRAME_VERSION) {
            return true;
        }
        if (event == QX_FRAME_WHOLE || event == QX_FRAME_BROKEN) {
            say(self, QX_FRAME_DAMAGED, 0);
        }
    }
}

// Deals with every frame that brings no request bytes. False at the end.
static bool await_request_frame(agent *self)
{
    const qx_frame_header *header = &self->reader.header;
    while (self->now != FINISHED) {
        if (!read_frame(self) || header->kind == QX_FRAME_GOODBYE) {
            self->now = FINISHED;
        } else if (header->kind >= QX_FRAME_GREETING) {
            continue; // our own, on a line that echoes
        } else if (header->kind == QX_FRAME_HELLO) {
            self->now = self->port_state == QX_PORT_USABLE ? AWAITING_CASE : UNGREETED;
            greet(self);
        } else if (self->now == UNGREETED) {
            say(self, QX_FRAME_STARTED, 0);
        } else if (header->kind == QX_FRAME_PROBE) {
            say(self, QX_FRAME_IDLE, header->offset);
        } else if (self->now == REPLYING && header->sequence == self->sequence) {
            send_reply(self, header->kind == QX_FRAME_FETCH ? header->offset : 0);
        } else if (header->kind == QX_FRAME_REQUEST) {
            return true;
        }
    }
    return false;
}

// Leaves bytes that are new in the reader's payload. False if the host has given up the case.
static bool await_more(agent *self)
{
    const qx_frame_header *header = &self->reader.header;
    qx_wire_bytes *payload = &self->reader.payload;
    while (payload->left == 0) {
        say(self, QX_FRAME_WANT, self->received);
        if (!await_request_frame(self)) {
            return false;
        }
        if (self->now != RECEIVING || header->sequence != self->sequence) {
            self->frame_waits = true;
            return false;
        }
        const size_t known = header->offset <= self->received
                                 ? smaller(self->received - header->offset, payload->left)
                                 : payload->left;
        *payload = (qx_wire_bytes){payload->next + known, payload->left - known};
    }
    return true;
}

static bool get_request_bytes(void *user, uint8_t *bytes, size_t count)
{
    agent *self = user;
    while (count != 0 && await_more(self)) {
        const size_t taken = smaller(count, self->reader.payload.left);
        qx_get_from_bytes(&self->reader.payload, bytes, taken);
        self->received += (uint32_t)taken;
        bytes += taken;
        count -= taken;
    }
    return count == 0;
}

static void try_case(agent *self)
{
    self->now = RECEIVING;
    self->sequence = self->reader.header.sequence;
    self->received = 0;
    qx_wire_in in = {.get = get_request_bytes, .self = self};
    qx_slot left = self->room;
    qx_trial *trial = &self->trial;
    *trial = (qx_trial){
        .port = &self->port, .allocator = {qx_take_from_block, &left}, .span = QX_MEMORY_ALIGNMENT};
    trial->placements = (size_t)qx_get_number(&in, QX_EVERY_PLACEMENT(QX_MEMORY_ALIGNMENT));
    trial->variation = (uint32_t)qx_get_number(&in, UINT32_MAX);
    in.broken = in.broken || trial->placements == 0;
    self->found = qx_try_request(&in, trial);
    if (self->check != NULL) {
        self->over_read = self->check(trial, left, self->guard, &self->found);
    }
    trial->allocator.self = NULL;
    if (self->now == RECEIVING && !self->frame_waits) {
        self->now = REPLYING;
        send_reply(self, 0);
    }
}

static void serve_cases(const qx_port *port, const qx_agent_link *link, void *memory,
                        size_t memory_size, last_check check, const qx_agent_guard *guard)
{
    uint8_t spare[2 * QX_FRAME_OVERHEAD]; // enough to hear a hello
    agent self = {.link = link, .check = check, .guard = guard, .input = spare};
    size_t buffer_bytes = sizeof spare / 2;
    if (memory != NULL && memory_size >= QX_AGENT_MIN_MEMORY) {
        buffer_bytes = smaller(memory_size / BUFFER_SHARE, MAX_BUFFER_BYTES);
        buffer_bytes = buffer_bytes < MIN_BUFFER_BYTES ? MIN_BUFFER_BYTES : buffer_bytes;
        self.input = memory;
        self.room = (qx_slot){self.input + 2 * buffer_bytes, memory_size - 2 * buffer_bytes};
    }
    self.reader = (qx_frame_reader){.buffer = self.input + buffer_bytes, .capacity = buffer_bytes};
    self.port_abi = port != NULL ? port->abi_version : 0;
    self.port_state = qx_adopt_port(&self.port, port);
    if (self.port_state == QX_PORT_USABLE && self.port.name == NULL) {
        self.port_state = QX_PORT_INCOMPLETE;
    }

    say(&self, QX_FRAME_STARTED, 0);
    while (self.frame_waits || await_request_frame(&self)) {
        self.frame_waits = false;
        if (self.reader.header.offset == 0) {
            try_case(&self);
        }
    }
}

void qx_agent_serve(const qx_port *port, const qx_agent_link *link, void *memory,
                    size_t memory_size)
{
    serve_cases(port, link, memory, memory_size, NULL, NULL);
}

void qx_agent_serve_guarded(const qx_port *port, const qx_agent_link *link, void *memory,
                            size_t memory_size, const qx_agent_guard *guard)
{
    serve_cases(port, link, memory, memory_size, qx_trial_run_at_edge, guard);
}
