// A candidate behind the firmware agent, reached through a command or a serial device.
#include <inttypes.h>
#include <string.h>

#include "conformance/trial.h"
#include "core/operations.h"
#include "firmware_line.h"
#include "runner/exchange.h"
#include "runner/judge.h"
#include "serial.h"
#include "supervisor.h"

#define BOOT_SECONDS 2        // on top of the timeout
#define GOODBYE_SECONDS 0.05  // for the frame to get out
#define REPLY_BASE_BYTES 1024 // more than all of a reply but its outputs

// A case gets as many placements as keep the bytes that it goes through near this.
#define PLACEMENT_BUDGET_BYTES 8192
#define FEWEST_PLACEMENTS 4 // aligned, both ends of the slots, and one that varies by case

typedef struct firmware {
    supervisor base;
    void (*close_supervisor)(candidate *self);
    bool is_serial;
    bool takes_empty_params;
    long baud;
    uint16_t sequence;
    size_t room_bytes;
    char name[QX_WIRE_TEXT_MAX + 1];
    firmware_line line;
} firmware;

static bool read_greeting(firmware *self, problem *trouble)
{
    qx_wire_in in = {.get = qx_get_from_bytes, .self = &self->line.reader.payload};
    const unsigned version = (unsigned)qx_get_number(&in, UINT16_MAX);
    if (version != QX_WIRE_VERSION) {
        return PROBLEM(trouble,
                       "the agent reads requests of version %u, but this qx writes version %d "
                       "(rebuild the firmware with this qx's agent)",
                       version, QX_WIRE_VERSION);
    }
    const qx_port_state state = (qx_port_state)qx_get_number(&in, QX_PORT_INCOMPLETE);
    const unsigned abi = (unsigned)qx_get_number(&in, UINT32_MAX);
    self->room_bytes = (size_t)qx_get_number(&in, SIZE_MAX);
    self->line.largest_piece = (size_t)qx_get_number(&in, QX_FRAME_MAX_PAYLOAD);
    qx_get_text(&in, self->name);
    self->takes_empty_params = self->line.reader.payload.left != 0 &&
                               (qx_get_number(&in, UINT32_MAX) & QX_WIRE_EMPTY_PARAMS) != 0;
    self->base.of_first_release = !self->takes_empty_params;
    self->base.base.unguarded = self->line.reader.payload.left == 0 || qx_get_number(&in, 1) == 0;
    if (in.broken) {
        return PROBLEM(trouble, "the agent's greeting is malformed");
    }
    if (state == QX_PORT_OF_OTHER_ABI) {
        return PROBLEM(trouble,
                       "the port has ABI version %u, but the agent has version %d (set "
                       ".abi_version = QX_PORT_ABI_VERSION and rebuild both)",
                       abi, QX_PORT_ABI_VERSION);
    }
    if (state != QX_PORT_USABLE) {
        return PROBLEM(trouble, "%s",
                       state == QX_PORT_MISSING ? "qx_agent_serve was given no port"
                                                : "the port must set .size, .name and .run");
    }
    self->base.base.name = self->name[0] != '\0' ? self->name : self->base.base.value;
    return self->line.largest_piece >= self->line.piece ||
           PROBLEM(trouble, "qx_agent_serve needs at least %d bytes of memory",
                   QX_AGENT_MIN_MEMORY);
}

static const char *hint_at_silence(const firmware *self)
{
    if (self->line.saw_echo) {
        return "the line only echoes what is sent";
    }
    if (self->line.saw_damage) {
        return "frames arrive damaged: does the line carry all 8 bits, at the right --baud?";
    }
    return self->is_serial ? "is the firmware running, at this --baud? Reset the board"
                           : "does it call qx_agent_serve, and flush what it writes?";
}

static bool greet(firmware *self, problem *trouble)
{
    const double seconds = self->base.timeout_seconds + BOOT_SECONDS;
    const qx_frame_header hello = {.kind = QX_FRAME_HELLO, .sequence = ++self->sequence};
    const line_news news = line_ask(&self->line, hello, (qx_wire_bytes){0}, seconds);
    if (news == LINE_ANSWERED) {
        return read_greeting(self, trouble);
    }
    if (news == LINE_OTHER_VERSION) {
        return PROBLEM(trouble,
                       "the agent's frames have version %u, but this qx has version %d (rebuild "
                       "the firmware with this qx's agent)",
                       (unsigned)self->line.reader.header.version, QX_FRAME_VERSION);
    }
    if (news != LINE_GONE) {
        return PROBLEM(trouble, "no agent answered within %.3g s (%s)", seconds,
                       hint_at_silence(self));
    }
    arena memory = {0};
    problem_write(trouble, "the target %s before an agent answered",
                  child_ending(self->base.far, &memory));
    arena_clear(&memory);
    return false;
}

static bool start(supervisor *base, problem *trouble)
{
    firmware *self = (firmware *)base;
    base->far = self->is_serial ? serial_open(base->base.value, self->baud, trouble)
                                : child_of_command(base->base.value, trouble);
    if (base->far == NULL) {
        return false;
    }
    line_open(&self->line, base->far, self->baud);
    return greet(self, trouble);
}

// The bytes of the tensors that the target must hold; SIZE_MAX if they overflow.
static size_t data_bytes_of(const qx_call *call)
{
    size_t total = 0;
    for (size_t i = 0; i < call->input_count + call->output_count; i++) {
        const size_t bytes = i >= call->input_count
                                 ? qx_tensor_bytes(&call->outputs[i - call->input_count])
                             : qx_op_reads_data(call->op, i) ? qx_tensor_bytes(&call->inputs[i])
                                                             : 0;
        total = bytes < SIZE_MAX - total ? total + bytes : SIZE_MAX;
    }
    return total;
}

static size_t placements_for(size_t data_bytes)
{
    const size_t every = QX_EVERY_PLACEMENT(QX_MEMORY_ALIGNMENT);
    const size_t affordable = PLACEMENT_BUDGET_BYTES / (data_bytes + 1);
    return affordable < FEWEST_PLACEMENTS ? FEWEST_PLACEMENTS
           : affordable > every           ? every
                                          : affordable;
}

static qx_wire_bytes message_of(const firmware *self, const vector_case *vector, size_t placements,
                                arena *memory)
{
    qx_call call = vector->call;
    if (!self->takes_empty_params && qx_operation_of(call.op)->params == NULL) {
        call.params = NULL;
    }
    const qx_wire_bytes request = request_of(&call, memory);
    qx_slot filled = {.start = arena_take(memory, request.left + 2 * sizeof(uint64_t), 1)};
    const qx_wire_out out = {append_to_slot, &filled};
    qx_put_number(&out, placements);
    qx_put_number(&out, variation_of(vector));
    append_to_slot(&filled, request.next, request.left);
    return (qx_wire_bytes){filled.start, filled.size};
}

// Until the agent replies, which it may do early, or wants more than there is.
static line_news send_request(firmware *self, qx_wire_bytes message)
{
    const qx_frame_header *got = &self->line.reader.header;
    qx_frame_header piece = {.kind = QX_FRAME_REQUEST, .sequence = ++self->sequence};
    for (;;) {
        const qx_wire_bytes rest = {message.next + piece.offset, message.left - piece.offset};
        const line_news news = line_ask(&self->line, piece, rest, self->base.timeout_seconds);
        if (news != LINE_ANSWERED || got->kind == QX_FRAME_REPLY || got->offset >= message.left) {
            return news;
        }
        piece.offset = got->offset;
    }
}

// Leaves a reply that makes no sense cut short, which get_reply reports.
static line_news fetch_reply(firmware *self, qx_slot *reply, size_t capacity)
{
    const qx_frame_reader *got = &self->line.reader;
    line_news news = LINE_ANSWERED;
    while (news == LINE_ANSWERED && got->header.kind == QX_FRAME_REPLY && got->payload.left != 0 &&
           got->payload.left <= capacity - reply->size) {
        append_to_slot(reply, got->payload.next, got->payload.left);
        if (got->header.limit == 0) {
            break;
        }
        const qx_frame_header fetch = {
            .kind = QX_FRAME_FETCH, .sequence = self->sequence, .offset = (uint32_t)reply->size};
        news = line_ask(&self->line, fetch, (qx_wire_bytes){0}, self->base.timeout_seconds);
    }
    return news;
}

static answer breakdown(firmware *self, line_news news, arena *memory)
{
    if (news == LINE_LATE || news == LINE_GONE) {
        return supervisor_silence(&self->base, news == LINE_LATE ? CHILD_LATE : CHILD_GONE,
                                  self->base.timeout_seconds, memory);
    }
    if (news == LINE_RESET) {
        return (answer){.transport_status = VERDICT_CRASH, .detail = "the target was reset"};
    }
    return (answer){.transport_status = VERDICT_HARNESS_ERROR,
                    .detail = news == LINE_TOO_NOISY ? "the line loses the same frame every time"
                                                     : "the agent changed its version"};
}

// A wrong answer goes first, or a baseline that knows of the read would hide it.
static void take_over_read(qx_wire_in *in, const vector_case *vector, answer *given, arena *memory)
{
    const size_t input = (size_t)qx_get_number(in, vector->call.input_count - 1);
    const uint64_t distance = qx_get_number(in, UINT64_MAX);
    const uint64_t address = qx_get_number(in, UINT64_MAX);
    if (in->broken) {
        *given = (answer){.transport_status = VERDICT_HARNESS_ERROR,
                          .detail = "the reply is cut short or malformed"};
    } else if (judge(vector, given).outcome == VERDICT_PASS) {
        *given =
            (answer){.transport_status = VERDICT_CRASH,
                     .detail = arena_print(memory,
                                           "read byte %" PRIu64
                                           " past the end of input %zu, at address 0x%08" PRIx64
                                           "; its answer is right",
                                           distance, input, address),
                     .trespass = 4 * ((uint32_t)input + 1)};
    }
}

static bool converse(supervisor *base, const vector_case *vector, answer *given, arena *memory)
{
    firmware *self = (firmware *)base;
    const size_t data_bytes = data_bytes_of(&vector->call);
    if (data_bytes > self->room_bytes || data_bytes > INT32_MAX) {
        *given = (answer){.transport_status = VERDICT_TOO_LARGE,
                          .detail = arena_print(memory, "its tensors take %zu bytes of %zu",
                                                data_bytes, self->room_bytes)};
        return true;
    }
    const size_t capacity = REPLY_BASE_BYTES + data_bytes;
    qx_slot reply = {.start = arena_take(memory, capacity, 1)};
    line_news news =
        send_request(self, message_of(self, vector, placements_for(data_bytes), memory));
    if (news == LINE_ANSWERED) {
        news = fetch_reply(self, &reply, capacity);
    }
    if (news != LINE_ANSWERED) {
        *given = breakdown(self, news, memory);
        return false;
    }
    qx_wire_bytes unread = {reply.start, reply.size};
    qx_wire_in in = {.get = qx_get_from_bytes, .self = &unread};
    *given = get_reply(&in, &vector->call, memory);
    if (given->transport_status == VERDICT_PASS && unread.left != 0) {
        take_over_read(&in, vector, given, memory);
    }
    return given->transport_status != VERDICT_HARNESS_ERROR;
}

static void close_firmware(candidate *base)
{
    firmware *self = (firmware *)base;
    if (self->base.far != NULL) {
        line_say_goodbye(&self->line, GOODBYE_SECONDS);
    }
    self->close_supervisor(base);
}

static void add_last_words(child *far, problem *trouble)
{
    arena memory = {0};
    char *log = (char *)child_take_log(far, &memory);
    if (log != NULL) {
        const size_t most = 400;
        const size_t length = strlen(log) - 1;
        log[length] = '\0';
        problem_write(trouble, "%s; it printed: %s", arena_print(&memory, "%s", trouble->text),
                      log + (length > most ? length - most : 0));
    }
    arena_clear(&memory);
}

static candidate *open_firmware(bool is_serial, const char *value, const link_options *link,
                                problem *trouble)
{
    supervisor *base =
        supervisor_new(sizeof(firmware), is_serial ? "--serial" : "--firmware", value, link);
    firmware *self = (firmware *)base;
    self->is_serial = is_serial;
    self->baud = link->baud;
    self->close_supervisor = base->base.close;
    base->base.close = close_firmware;
    base->start = start;
    base->converse = converse;
    if (start(base, trouble)) {
        return &base->base;
    }
    if (base->far != NULL) {
        add_last_words(base->far, trouble);
    }
    child_stop(base->far, 0);
    base->far = NULL;
    close_firmware(&base->base);
    return NULL;
}

candidate *candidate_of_firmware(const char *command, const link_options *link, problem *trouble)
{
    return open_firmware(false, command, link, trouble);
}

candidate *candidate_of_serial(const char *device, const link_options *link, problem *trouble)
{
    return open_firmware(true, device, link, trouble);
}
