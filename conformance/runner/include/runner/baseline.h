// A baseline is a vector file with a case for each failure of an earlier run. Since those cases are
// shrunk, each one's `source` ends with a mark that identifies the whole case and how it failed.
#ifndef RUNNER_BASELINE_H
#define RUNNER_BASELINE_H

#include "runner/session.h"

typedef struct known_failure {
    size_t candidate_index; // in this run; SIZE_MAX if its port isn't in it
    uint64_t case_digest;
    uint32_t failure_digest;
    bool unanswered; // a crash or a timeout
    bool was_run;
} known_failure;

typedef struct baseline {
    known_failure *entries; // sorted by candidate and case
    size_t count;
} baseline;

// Whether a baseline can hold it: a failure of the port, on a case that can be written.
bool baseline_takes(const result *seen);

// How it failed: the wrong values, the error or the kind of fault, without addresses or times.
uint32_t failure_digest_of(const result *seen);

// " [failure ...]", to follow the source of the case that stands for `failed`.
const char *baseline_mark(const result *failed, size_t candidate_count, arena *memory);

// How much of a `source` comes before its mark.
size_t length_before_mark(const char *source);

// False on bad input, with the cause in `trouble`.
bool baseline_read(const char *path, const session *run, baseline *known, arena *memory,
                   problem *trouble);

// NULL if `known` is, or doesn't have the case for that candidate.
known_failure *baseline_find(const baseline *known, size_t candidate_index,
                             const vector_case *vector);

size_t baseline_not_run(const baseline *known);

#endif
