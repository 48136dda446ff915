// A candidate in a process of its own, which is started anew whenever an exchange breaks down.
#ifndef TRANSPORTS_SUPERVISOR_H
#define TRANSPORTS_SUPERVISOR_H

#include "transports/backoff.h"
#include "transports/child.h"
#include "transports/transports.h"

// The first member of each kind's own struct.
typedef struct supervisor {
    candidate base;
    // Sets `far`. False, with the reason in `trouble`, if the process didn't come up.
    bool (*start)(struct supervisor *self, problem *trouble);
    // Puts one case to `far`. False if the process can't be given another.
    bool (*converse)(struct supervisor *self, const vector_case *vector, answer *given,
                     arena *memory);
    bool of_first_release; // `start` sets it: the port takes for invalid what was invalid then
    double timeout_seconds;
    child *far; // NULL between a breakdown and the next case
    backoff record;
    arena memory; // holds this struct
} supervisor;

// A zeroed struct of `size` bytes, with `ask`, `close`, the names and the timeout filled in.
supervisor *supervisor_new(size_t size, const char *option, const char *value,
                           const link_options *link);

// How long the case now coming may take.
double supervisor_answer_seconds(const supervisor *self);

// How long a process may take to start, on top of the timeout.
double supervisor_start_seconds(const supervisor *self);

// The answer of a process that gave none within `seconds`; `news` says why.
answer supervisor_silence(supervisor *self, child_news news, double seconds, arena *memory);

#endif
