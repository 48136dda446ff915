// The frames between the runner and the firmware agent; docs/firmware.md has the format.
// Freestanding.
#ifndef CONFORMANCE_FRAME_H
#define CONFORMANCE_FRAME_H

#include "conformance/wire.h"

// Every version keeps the delimiters, the escapes, the CRC and a header this long that opens with
// the version, so that two versions can tell that they differ.
#define QX_FRAME_VERSION 1
#define QX_FRAME_HEADER_BYTES 10
#define QX_FRAME_OVERHEAD (QX_FRAME_HEADER_BYTES + 4)
#define QX_FRAME_MAX_PAYLOAD 4096

// None of these occurs in UTF-8 text.
#define QX_FRAME_START 0xf5
#define QX_FRAME_END 0xf6
#define QX_FRAME_ESCAPE 0xf7

typedef enum qx_frame_kind {
    // From the host.
    QX_FRAME_HELLO = 1,
    QX_FRAME_REQUEST = 2,
    QX_FRAME_FETCH = 3,
    QX_FRAME_PROBE = 4,
    QX_FRAME_GOODBYE = 5,
    // From the agent.
    QX_FRAME_GREETING = 65,
    QX_FRAME_WANT = 66,
    QX_FRAME_REPLY = 67,
    QX_FRAME_IDLE = 68,
    QX_FRAME_DAMAGED = 69,
    QX_FRAME_STARTED = 70,
} qx_frame_kind;

// With less memory the agent only greets.
#define QX_AGENT_MIN_MEMORY 1024

typedef struct qx_frame_header {
    uint8_t version;
    uint8_t kind;
    uint16_t sequence; // of the case or the hello
    uint32_t offset;   // in the request or the reply; a probe's number
    uint16_t limit;    // the most bytes of the reply to send; in a reply, 1 if more follow
} qx_frame_header;

// As zlib's: start from 0.
uint32_t qx_crc32(uint32_t crc, const uint8_t *bytes, size_t count);

// Collects a frame in `buffer`, and hands it to `sink` when that is full and at the frame's end.
typedef struct qx_frame_writer {
    qx_wire_out sink;
    uint8_t *buffer;
    size_t capacity;
    size_t length;
    uint32_t crc;
} qx_frame_writer;

void qx_frame_begin(qx_frame_writer *writer, const qx_frame_header *header);
void qx_frame_put(void *self, const uint8_t *bytes, size_t count); // a `put`; self is the writer
void qx_frame_end(qx_frame_writer *writer);

// Set `buffer` and `capacity`, which is the largest payload plus QX_FRAME_OVERHEAD; zero the rest.
typedef struct qx_frame_reader {
    uint8_t *buffer;
    size_t capacity;
    size_t length;
    bool inside;
    bool escaped;
    qx_frame_header header; // of the last whole frame
    qx_wire_bytes payload;  // in `buffer`
} qx_frame_reader;

typedef enum qx_frame_event {
    QX_FRAME_UNFINISHED,
    QX_FRAME_WHOLE,
    QX_FRAME_BROKEN,
    QX_FRAME_OUTSIDE, // the byte belongs to no frame
} qx_frame_event;

qx_frame_event qx_frame_take(qx_frame_reader *reader, uint8_t byte);

#endif
