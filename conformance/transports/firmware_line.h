// Gets one frame to the firmware agent and its answer back, over a line that loses bytes.
#ifndef TRANSPORTS_FIRMWARE_LINE_H
#define TRANSPORTS_FIRMWARE_LINE_H

#include "conformance/frame.h"
#include "transports/child.h"

typedef struct firmware_line {
    child *far;
    double seconds_per_byte;
    size_t largest_piece; // that the agent takes
    size_t piece;         // the payload's size for now: smaller on a noisy or slow line
    uint32_t probes;      // numbers them
    bool saw_damage;
    bool saw_echo;
    qx_wire_bytes unparsed;
    qx_frame_reader reader; // holds the answer
    uint8_t buffer[QX_FRAME_MAX_PAYLOAD + QX_FRAME_OVERHEAD];
} firmware_line;

typedef enum line_news {
    LINE_ANSWERED,
    LINE_LATE,
    LINE_GONE,
    LINE_RESET,
    LINE_TOO_NOISY,
    LINE_OTHER_VERSION,
} line_news;

void line_open(firmware_line *line, child *far, long baud);

// Sends the frame with as much of `payload` as suits the line, again if it or its answer is lost.
// The agent has `seconds` to answer, besides the time that the bytes take.
line_news line_ask(firmware_line *line, qx_frame_header question, qx_wire_bytes payload,
                   double seconds);

// Waits up to `seconds` for the far end to leave.
void line_say_goodbye(firmware_line *line, double seconds);

#endif
