// Retransmission. Silence may be loss or a long case, so it only ever draws a probe. The line keeps
// order: if the probe's answer comes first, the frame or its answer was lost.
#include "firmware_line.h"

#include <math.h>

#define FIRST_PIECE 64
#define SMALLEST_PIECE 16
#define BITS_PER_BYTE 10
#define QUICK_SECONDS 0.1 // pieces grow only while an exchange takes less
#define FIRST_PAUSE_SECONDS 0.02
#define LONGEST_PAUSE_SECONDS 0.25
#define MOST_LOSSES 40 // of one frame

typedef struct asking {
    firmware_line *line;
    qx_frame_header question;
    qx_wire_bytes payload;
    double seconds;
    size_t losses;
    uint32_t probes_before; // the latest sending
    double sent;
    double deadline;
    double next_probe;
    double pause;
} asking;

void line_open(firmware_line *line, child *far, long baud)
{
    *line = (firmware_line){
        .far = far,
        .seconds_per_byte = BITS_PER_BYTE / (double)baud,
        .largest_piece = FIRST_PIECE,
        .piece = FIRST_PIECE,
        .reader = {.buffer = line->buffer, .capacity = sizeof line->buffer},
    };
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static void send_bytes(void *far, const uint8_t *bytes, size_t count)
{
    child_send(far, bytes, count);
}

static void send_frame(const firmware_line *line, qx_frame_header header, qx_wire_bytes payload)
{
    uint8_t buffer[2 * sizeof line->buffer];
    qx_frame_writer writer = {
        .sink = {send_bytes, line->far}, .buffer = buffer, .capacity = sizeof buffer};
    header.version = QX_FRAME_VERSION;
    header.limit = (uint16_t)line->piece;
    qx_frame_begin(&writer, &header);
    qx_frame_put(&writer, payload.next, at_most(payload.left, line->piece));
    qx_frame_end(&writer);
}

static void send_question(asking *a)
{
    firmware_line *line = a->line;
    send_frame(line, a->question, a->payload);
    a->probes_before = line->probes;
    a->sent = child_clock();
    // A frame each way, with every byte escaped.
    const double transfer = 4 * (double)(line->piece + QX_FRAME_OVERHEAD) * line->seconds_per_byte;
    a->deadline = a->sent + a->seconds + transfer;
    a->pause = FIRST_PAUSE_SECONDS + 4 * QX_FRAME_OVERHEAD * line->seconds_per_byte;
    a->next_probe = a->sent + a->pause;
}

// A hello is as small as a probe and harmless twice, so it is its own.
static void send_probe(asking *a)
{
    const qx_frame_header probe = {
        .kind = QX_FRAME_PROBE, .sequence = a->question.sequence, .offset = ++a->line->probes};
    send_frame(a->line, a->question.kind == QX_FRAME_HELLO ? a->question : probe,
               (qx_wire_bytes){0});
    a->pause = fmax(a->pause, fmin(1.25 * a->pause, LONGEST_PAUSE_SECONDS));
    a->next_probe = child_clock() + a->pause;
}

// The first damage draws a probe at once; a stream of it must not draw a stream of probes.
static void note_damage(asking *a)
{
    a->line->saw_damage = true;
    if (a->line->probes == a->probes_before && a->question.kind != QX_FRAME_HELLO) {
        send_probe(a);
    }
}

// CHILD_WROTE once the reader holds a frame. What lies between frames goes to the log.
static child_news await_frame(asking *a)
{
    firmware_line *line = a->line;
    qx_wire_bytes *unparsed = &line->unparsed;
    for (;;) {
        while (unparsed->left != 0) {
            const uint8_t byte = *unparsed->next++;
            unparsed->left--;
            const qx_frame_event event = qx_frame_take(&line->reader, byte);
            if (event == QX_FRAME_WHOLE) {
                return CHILD_WROTE;
            }
            if (event == QX_FRAME_OUTSIDE) {
                child_note(line->far, &byte, 1);
            } else if (event == QX_FRAME_BROKEN) {
                note_damage(a);
            }
        }
        const child_news news = child_receive(line->far, fmin(a->next_probe, a->deadline),
                                              &unparsed->next, &unparsed->left);
        if (news == CHILD_GONE || (news == CHILD_LATE && child_clock() >= a->deadline)) {
            return news;
        }
        if (news == CHILD_LATE) {
            send_probe(a);
        }
    }
}

static bool answers(const qx_frame_header *question, const qx_frame_header *got)
{
    if (got->sequence != question->sequence) {
        return false;
    }
    if (question->kind == QX_FRAME_HELLO) {
        return got->kind == QX_FRAME_GREETING;
    }
    if (question->kind == QX_FRAME_FETCH) {
        return got->kind == QX_FRAME_REPLY && got->offset == question->offset;
    }
    return (got->kind == QX_FRAME_REPLY && got->offset == 0) ||
           (got->kind == QX_FRAME_WANT && got->offset > question->offset);
}

static bool shows_loss(const asking *a, const qx_frame_header *got)
{
    const uint32_t nth = got->offset - a->probes_before;
    return got->kind == QX_FRAME_IDLE && got->sequence == a->question.sequence && nth != 0 &&
           nth <= a->line->probes - a->probes_before;
}

static void grow_piece(const asking *a)
{
    firmware_line *line = a->line;
    const bool was_full =
        a->payload.left >= line->piece || line->reader.payload.left >= line->piece;
    if (was_full && a->losses == 0 && child_clock() - a->sent < QUICK_SECONDS) {
        line->piece = at_most(line->piece + line->piece / 4, line->largest_piece);
    }
}

line_news line_ask(firmware_line *line, qx_frame_header question, qx_wire_bytes payload,
                   double seconds)
{
    asking a = {.line = line, .question = question, .payload = payload, .seconds = seconds};
    const qx_frame_header *got = &line->reader.header;
    send_question(&a);
    while (a.losses < MOST_LOSSES) {
        const child_news news = await_frame(&a);
        if (news != CHILD_WROTE) {
            return news == CHILD_GONE ? LINE_GONE : LINE_LATE;
        }
        if (got->version != QX_FRAME_VERSION) {
            return LINE_OTHER_VERSION;
        }
        if (answers(&question, got)) {
            grow_piece(&a);
            return LINE_ANSWERED;
        }
        if (got->kind == QX_FRAME_STARTED && question.kind != QX_FRAME_HELLO) {
            return LINE_RESET;
        }
        line->saw_echo = line->saw_echo || got->kind < QX_FRAME_GREETING;
        if (got->kind == QX_FRAME_DAMAGED) {
            note_damage(&a);
        } else if (shows_loss(&a, got)) {
            a.losses++;
            line->piece = line->piece / 2 > SMALLEST_PIECE ? line->piece / 2 : SMALLEST_PIECE;
            send_question(&a);
        }
    }
    return LINE_TOO_NOISY;
}

void line_say_goodbye(firmware_line *line, double seconds)
{
    send_frame(line, (qx_frame_header){.kind = QX_FRAME_GOODBYE}, (qx_wire_bytes){0});
    const double deadline = child_clock() + seconds;
    qx_wire_bytes ignored;
    while (child_receive(line->far, deadline, &ignored.next, &ignored.left) == CHILD_WROTE) {
    }
}
