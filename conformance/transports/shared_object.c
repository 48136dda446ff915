// A candidate that is a shared object, which only a child process ever loads.
#include <string.h>
#include <sys/mman.h>

#include "base/signal_cleanup.h"
#include "port_server.h"
#include "runner/exchange.h"
#include "supervisor.h"

// A case gets every placement, or as many as keep the bytes moved near this, but at least five.
#define PLACED_BYTES ((size_t)256 << 10)
#define LEAST_PLACEMENTS 5

typedef struct shared_object {
    supervisor base;
    port_server server;
    port_greeting greeting;
    void (*close_base)(candidate *self);
} shared_object;

typedef struct inflow {
    child *far;
    double deadline;
    child_news news;
    qx_wire_bytes received;
} inflow;

static bool get(void *self, uint8_t *bytes, size_t count)
{
    inflow *flow = self;
    qx_wire_bytes *received = &flow->received;
    while (count > 0 && flow->news == CHILD_WROTE) {
        if (received->left == 0) {
            flow->news = child_receive(flow->far, flow->deadline, &received->next, &received->left);
        }
        const size_t part = count < received->left ? count : received->left;
        qx_get_from_bytes(received, bytes, part);
        bytes += part;
        count -= part;
    }
    return count == 0;
}

static bool start(supervisor *base, problem *trouble)
{
    shared_object *self = (shared_object *)base;
    base->far = child_of_function(port_server_run, &self->server, trouble);
    if (base->far == NULL) {
        return false;
    }
    const double seconds = base->timeout_seconds + supervisor_start_seconds(base);
    inflow flow = {.far = base->far, .deadline = child_clock() + seconds};
    if (!get(&flow, (uint8_t *)&self->greeting, sizeof self->greeting)) {
        arena memory = {0};
        problem_write(trouble, "while loading: %s",
                      supervisor_silence(base, flow.news, seconds, &memory).detail);
        arena_clear(&memory);
        return false;
    }
    self->greeting.words.text[sizeof self->greeting.words.text - 1] = '\0';
    *trouble = self->greeting.words;
    base->of_first_release = self->greeting.of_first_release != 0;
    return self->greeting.loaded != 0;
}

static size_t placements_for(const qx_call *call, size_t request_bytes)
{
    size_t bytes = request_bytes;
    for (size_t i = 0; i < call->output_count; i++) {
        bytes += qx_tensor_bytes(&call->outputs[i]);
    }
    const size_t affordable = LEAST_PLACEMENTS + PLACED_BYTES / bytes;
    const size_t every = QX_EVERY_PLACEMENT(PORT_SERVER_SPAN);
    return affordable < every ? affordable : every;
}

static const char *trespass_in_words(trespass seen, const qx_call *call, arena *memory)
{
    const char *buffer = "its memory";
    if (seen.slot < call->input_count) {
        buffer = arena_print(memory, "input %zu", seen.slot);
    } else if (seen.slot < call->input_count + call->output_count) {
        buffer = arena_print(memory, "output %zu", seen.slot - call->input_count);
    }
    return arena_print(memory, "the port %s at least %zu byte%s %s of %s (%zu bytes)",
                       seen.wrote ? "wrote" : "read", seen.distance, seen.distance == 1 ? "" : "s",
                       seen.before ? "before the start" : "past the end", buffer,
                       seen.buffer_bytes);
}

static bool converse(supervisor *base, const vector_case *vector, answer *given, arena *memory)
{
    volatile trespass *seen = ((shared_object *)base)->server.seen;
    *seen = (trespass){0};
    const qx_wire_bytes request = request_of(&vector->call, memory);
    const port_question question = {placements_for(&vector->call, request.left),
                                    variation_of(vector), request.left};
    child_send(base->far, &question, sizeof question);
    child_send(base->far, request.next, request.left);
    const double seconds = supervisor_answer_seconds(base);
    inflow flow = {.far = base->far, .deadline = child_clock() + seconds};
    qx_wire_in in = {.get = get, .self = &flow};
    *given = get_reply(&in, &vector->call, memory);
    if (flow.news != CHILD_WROTE) {
        *given = supervisor_silence(base, flow.news, seconds, memory);
    }
    if (seen->distance != 0) {
        *given =
            (answer){.transport_status = VERDICT_CRASH,
                     .detail = trespass_in_words(*seen, &vector->call, memory),
                     .trespass = 4 * ((uint32_t)seen->slot + 1) + 2 * seen->before + seen->wrote};
    } else if (seen->strayed && given->transport_status == VERDICT_CRASH) {
        given->detail =
            arena_print(memory, "%s at address 0x%jx", given->detail, (uintmax_t)seen->address);
    }
    return !in.broken && flow.received.left == 0;
}

static void close_shared_object(candidate *base)
{
    shared_object *self = (shared_object *)base;
    munmap((void *)self->server.seen, sizeof(trespass));
    self->close_base(base);
}

static void add_last_log_line(child *far, problem *trouble, arena *memory)
{
    const char *log = far != NULL ? child_take_log(far, memory) : NULL;
    if (log != NULL) {
        const char *lines = arena_print(memory, "\n%.*s", (int)strlen(log) - 1, log);
        const problem cause = *trouble;
        problem_write(trouble, "%s; its last words: %s", cause.text, strrchr(lines, '\n') + 1);
    }
}

candidate *candidate_of_shared_object(const char *path, const link_options *link, problem *trouble)
{
    void *seen =
        mmap(NULL, sizeof(trespass), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (seen == MAP_FAILED) {
        exit_out_of_memory();
    }
    supervisor *base = supervisor_new(sizeof(shared_object), "--port", path, link);
    shared_object *self = (shared_object *)base;
    self->server = (port_server){base->base.value, seen};
    self->close_base = base->base.close;
    base->base.close = close_shared_object;
    base->start = start;
    base->converse = converse;
    if (!start(base, trouble)) {
        add_last_log_line(base->far, trouble, &base->memory);
        problem_locate(trouble, "%s", path);
        child_stop(base->far, 0);
        base->far = NULL;
        close_shared_object(&base->base);
        return NULL;
    }
    base->base.name = arena_print(&base->memory, "%s", self->greeting.words.text);
    return &base->base;
}
