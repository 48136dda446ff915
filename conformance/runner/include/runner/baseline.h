// A baseline is a vector file with a case for each failure of an earlier run. Since those cases are
// shrunk, each one's `source` ends with a mark that identifies the whole case and how it failed.
#ifndef RUNNER_BASELINE_H
#define RUNNER_BASELINE_H

#include "runner/session.h"

typedef struct known_failure {
    size_t candidate_index; // in this run; SIZE_MAX if its port isn't in it
    uint64_t case_digest;
    uint32_t failure_digest;
    uint64_t saved_digest; // those two for the case as the baseline has it
    uint32_t saved_failure_digest;
    bool unanswered; // a crash or a timeout
    bool was_run;
} known_failure;

typedef struct baseline {
    known_failure *entries; // sorted by candidate and case
    size_t count;
} baseline;

// What a baseline says of one case on one port.
typedef struct expectation {
    known_failure *entry; // NULL if nothing
    uint32_t failure_digest;
    bool replayed; // the case is itself from a file of saved failures
    bool borrowed; // it was saved for another port, from a whole case that this one failed too
} expectation;

// Whether a baseline can hold it: a failure of the port, on a case that can be written.
bool baseline_takes(const result *seen);

// How it failed: the wrong values, the error or the kind of fault, without addresses or times.
uint32_t failure_digest_of(const result *seen);

// " [failure ...]", to follow the source of the case that stands for `failed`.
const char *baseline_mark(const result *failed, size_t candidate_count, arena *memory);

// A mark that also says how the case fails as it is saved: shrunk, or under another id.
const char *baseline_mark_as_saved(const char *mark, const result *saved, arena *memory);

// How much of a `source` comes before its mark.
size_t length_before_mark(const char *source);

// False on bad input, with the cause in `trouble`.
bool baseline_read(const char *path, const session *run, baseline *known, arena *memory,
                   problem *trouble);

expectation baseline_expects(const session *run, size_t candidate_index, const vector_case *vector);

size_t baseline_not_run(const baseline *known);

#endif
