// A program's reply to a case, as one line of JSON (docs/pipe-and-shared-objects.md).
#ifndef VECTORS_REPLY_H
#define VECTORS_REPLY_H

#include "base/arena.h"
#include "base/problem.h"
#include "vectors/case.h"

typedef struct reply {
    const char *id;     // may be NULL
    qx_status status;   // QX_STATUS_RESERVED for an error whose name is unknown
    const char *reason; // may be NULL
    void **outputs;     // one for each of the case's and laid out alike, if status is QX_OK
} reply;

typedef enum reply_kind {
    REPLY_GOOD,
    REPLY_NOT_AN_OBJECT,
    REPLY_TO_ANOTHER_CASE, // or to none
    REPLY_MALFORMED,
    REPLY_UNFIT_VALUE, // a list of the right length has an element that its type can't hold
} reply_kind;

// `line` is terminated. Unless the reply is good, `trouble` has the cause.
reply_kind reply_read(const char *line, const vector_case *vector, reply *given, arena *memory,
                      problem *trouble);

#endif
