// A candidate that is any program: cases go to its input and replies come back, a line of JSON
// each.
#include <stdlib.h>
#include <string.h>

#include "base/signal_cleanup.h"
#include "supervisor.h"
#include "vectors/jsonl.h"
#include "vectors/reply.h"

// A reply may repeat the question, and spell each element at length.
#define REPLY_BASE_BYTES ((size_t)1 << 20)
#define REPLY_BYTES_PER_QUESTION_BYTE 8
#define REPLY_BYTES_PER_OUTPUT_BYTE 32

// What is known of one run of the program.
typedef struct life {
    size_t replies;
    bool wrote;
    char last_id[256];
    const uint8_t *unparsed; // received, and not yet split into lines
    size_t unparsed_count;
} life;

typedef struct program {
    supervisor base;
    life now;
    double seconds_to_first_reply; // the longest so far; 0 before any
} program;

// The wait for one reply.
typedef struct hearing {
    program *self;
    const vector_case *vector;
    arena *memory;
    size_t question_bytes;
    size_t line_limit;
    char *line; // so far, if it opens like an object
    size_t length;
    size_t capacity;
    bool in_chatter;   // the rest of this line is log
    problem near_miss; // why the last line that opened like a reply was no JSON; or ""
} hearing;

static bool start(supervisor *base, problem *trouble)
{
    ((program *)base)->now = (life){0};
    base->far = child_of_command(base->base.value, trouble);
    return base->far != NULL;
}

// Returns its length, or 0 if there is no memory for it.
static size_t send_question(child *far, const vector_case *vector)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream == NULL) {
        return 0;
    }
    jsonl_write_question(stream, vector);
    length = fclose(stream) == 0 ? length : 0;
    if (length != 0) {
        child_send(far, text, length);
    }
    free(text);
    return length;
}

static size_t line_limit_for(const qx_call *call, size_t question_bytes)
{
    size_t limit = REPLY_BASE_BYTES + REPLY_BYTES_PER_QUESTION_BYTE * question_bytes;
    for (size_t i = 0; i < call->output_count; i++) {
        limit += REPLY_BYTES_PER_OUTPUT_BYTE * qx_tensor_bytes(&call->outputs[i]);
    }
    return limit;
}

static void extend_line(hearing *h, const uint8_t *bytes, size_t count)
{
    if (h->length + count >= h->capacity) {
        h->capacity = 2 * (h->length + count) + 1;
        char *larger = realloc(h->line, h->capacity);
        if (larger == NULL) {
            exit_out_of_memory();
        }
        h->line = larger;
    }
    memcpy(h->line + h->length, bytes, count);
    h->length += count;
    h->line[h->length] = '\0';
}

static const char *opening_of(const char *line)
{
    return line + strspn(line, " \t\r\xef\xbb\xbf"); // blanks and a byte order mark
}

static void log_line(hearing *h)
{
    if (h->length != 0) {
        child_note(h->self->base.far, h->line, h->length);
    }
    h->length = 0;
}

// Consumes what was received up to the next line end. True if that completes a possible object.
static bool take_piece(hearing *h)
{
    life *now = &h->self->now;
    const uint8_t *piece = now->unparsed;
    const uint8_t *end = memchr(piece, '\n', now->unparsed_count);
    const size_t count = end != NULL ? (size_t)(end + 1 - piece) : now->unparsed_count;
    now->unparsed += count;
    now->unparsed_count -= count;
    now->wrote = true;
    extend_line(h, piece, count);
    const char first = *opening_of(h->line);
    if (h->in_chatter || (first != '{' && first != '\0') || memchr(piece, '\0', count) != NULL) {
        log_line(h);
        h->in_chatter = end == NULL;
        return false;
    }
    return end != NULL;
}

static answer harness_error(const char *detail)
{
    return (answer){.transport_status = VERDICT_HARNESS_ERROR, .detail = detail};
}

static reply_kind read_line(hearing *h, answer *given)
{
    reply got;
    problem trouble;
    const reply_kind kind = reply_read(opening_of(h->line), h->vector, &got, h->memory, &trouble);
    if (kind == REPLY_GOOD) {
        *given = (answer){.found.status = got.status, .outputs = got.outputs, .detail = got.reason};
    } else if (kind == REPLY_NOT_AN_OBJECT) {
        if (strstr(h->line, "\"id\"") != NULL || strstr(h->line, "'id'") != NULL) {
            h->near_miss = trouble;
        }
        log_line(h);
    } else if (kind == REPLY_TO_ANOTHER_CASE && got.id != NULL && h->self->now.replies != 0 &&
               strcmp(got.id, h->self->now.last_id) == 0) {
        *given = harness_error(
            arena_print(h->memory, "the port answered the case before, %s, twice", got.id));
    } else {
        *given = harness_error(arena_print(h->memory, "bad reply: %s", trouble.text));
        given->unfit_value = kind == REPLY_UNFIT_VALUE;
    }
    return kind;
}

static const char *hint_at_silence(const hearing *h, child_news news)
{
    const program *self = h->self;
    const bool unread = child_unread(self->base.far) >= h->question_bytes;
    if (h->near_miss.text[0] != '\0') {
        return arena_print(h->memory, "; a line like a reply went to the log: %s",
                           h->near_miss.text);
    }
    if (news == CHILD_GONE) {
        return unread && self->now.replies != 0
                   ? arena_print(h->memory, " after answering %s, before it read this case",
                                 self->now.last_id)
                   : "";
    }
    if (h->length != 0) {
        return "; its last line has no line end";
    }
    if (self->now.wrote || self->seconds_to_first_reply != 0) {
        return "";
    }
    return unread ? "; it has read and written nothing (slow to start? raise --timeout)"
                  : "; it has written nothing (does it flush its output after each reply?)";
}

// Once a start has been timed, a restart gets a few times that and not the whole allowance.
static double seconds_allowed(const program *self)
{
    const double most = self->now.replies == 0 ? supervisor_start_seconds(&self->base) : 0;
    const double usual = 4 * self->seconds_to_first_reply;
    if (usual == 0 && backoff_expects_hang(&self->base.record)) {
        return self->base.timeout_seconds;
    }
    return supervisor_answer_seconds(&self->base) + (usual != 0 && usual < most ? usual : most);
}

// False if no line came that answers this case.
static bool hear_reply(hearing *h, answer *given)
{
    program *self = h->self;
    life *now = &self->now;
    const double seconds = seconds_allowed(self);
    const double deadline = child_clock() + seconds;
    while (h->length <= h->line_limit) {
        const child_news news =
            now->unparsed_count != 0
                ? CHILD_WROTE
                : child_receive(self->base.far, deadline, &now->unparsed, &now->unparsed_count);
        // The end of the output also ends a line.
        const bool whole = news == CHILD_WROTE ? take_piece(h) : news == CHILD_GONE && h->length;
        const reply_kind kind = whole ? read_line(h, given) : REPLY_NOT_AN_OBJECT;
        if (kind != REPLY_NOT_AN_OBJECT) {
            return kind != REPLY_TO_ANOTHER_CASE;
        }
        if (news != CHILD_WROTE) {
            *given = supervisor_silence(&self->base, news, seconds, h->memory);
            given->detail = arena_print(h->memory, "%s%s", given->detail, hint_at_silence(h, news));
            log_line(h);
            return false;
        }
    }
    *given = harness_error(
        arena_print(h->memory, "bad reply: the line runs past the limit of %zu bytes for this case",
                    h->line_limit));
    return false;
}

static bool converse(supervisor *base, const vector_case *vector, answer *given, arena *memory)
{
    program *self = (program *)base;
    hearing h = {.self = self, .vector = vector, .memory = memory};
    h.question_bytes = send_question(base->far, vector);
    if (h.question_bytes == 0) {
        *given = harness_error("there is no memory to write the case");
        return true;
    }
    h.line_limit = line_limit_for(&vector->call, h.question_bytes);
    const double asked = child_clock();
    const bool heard = hear_reply(&h, given);
    free(h.line);
    if (!heard) {
        return false;
    }
    const double seconds = child_clock() - asked;
    if (self->now.replies++ == 0 && seconds > self->seconds_to_first_reply) {
        self->seconds_to_first_reply = seconds;
    }
    snprintf(self->now.last_id, sizeof self->now.last_id, "%s", vector->id);
    // A program that answers without reading would otherwise have questions pile up for it.
    return child_unread(base->far) <= h.line_limit;
}

candidate *candidate_of_program(const char *command, const link_options *link, problem *trouble)
{
    if (command[strspn(command, " \t\n")] == '\0') {
        problem_write(trouble, "the command is empty");
        return NULL;
    }
    supervisor *self = supervisor_new(sizeof(program), "--exec", command, link);
    self->start = start;
    self->converse = converse;
    return &self->base;
}
