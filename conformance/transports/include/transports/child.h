// The far end of a byte stream that can't be trusted: a process in a group of its own, or a device.
// Nothing here blocks past the deadline, raises SIGPIPE, or grows with what the far end writes.
#ifndef TRANSPORTS_CHILD_H
#define TRANSPORTS_CHILD_H

#include <stdint.h>

#include "base/arena.h"
#include "base/problem.h"

typedef struct child child;

// Runs `command` with /bin/sh. Its standard input and output are the stream; its standard error is
// the log. NULL if the system has no process to spare; a missing command just exits.
child *child_of_command(const char *command, problem *trouble);

// Forks, and calls `serve` there with the stream's two descriptors. Standard output and error are
// the log. The parent's files, exit handlers and buffered output don't come along.
typedef void (*child_function)(const void *user, int requests, int replies);
child *child_of_function(child_function serve, const void *user, problem *trouble);

// Takes over a descriptor that is open for reading and writing.
child *child_of_descriptor(int descriptor);

// Seconds on a clock that only goes forward; deadlines are times on it.
double child_clock(void);

// Queues a copy of the bytes. They are written during child_receive, so full pipes can't deadlock.
void child_send(child *far, const void *bytes, size_t count);

// How many of the bytes sent so far it is known not to have read.
size_t child_unread(const child *far);

typedef enum child_news {
    CHILD_WROTE,
    CHILD_GONE, // it ended or closed its output, and all that it wrote has been received
    CHILD_LATE,
} child_news;

// Waits for bytes. On CHILD_WROTE there is at least one, and they last until the next call. Past
// the deadline it is CHILD_LATE even if more are waiting, so a flood ends too.
child_news child_receive(child *far, double deadline, const uint8_t **bytes, size_t *count);

// Adds to the log what came on the stream but was only chatter.
void child_note(child *far, const void *bytes, size_t count);

// The last lines logged since the previous call, each ending in '\n'; NULL if there are none.
const char *child_take_log(child *far, arena *memory);

// After CHILD_GONE: how, as in "was killed by SIGSEGV (Segmentation fault)" or "exited with status
// 3". Call it before child_take_log, which then has the last words.
const char *child_ending(child *far, arena *memory);

// Closes its input, gives it `grace_seconds` to leave, kills its group and frees it. NULL is fine.
// Whatever a child has started is killed with it, and also when this program ends in any way.
#define CHILD_GRACE_SECONDS 1.0
void child_stop(child *far, double grace_seconds);

#endif
