// Puts fresh cases to one candidate, and keeps a few small ones that it fails.
#ifndef SWEEP_FUZZ_H
#define SWEEP_FUZZ_H

#include "reports/terminal.h"
#include "vectors/generate.h"

#define FUZZ_MAX_SAVED 32

// Set the first group of fields and zero the rest.
typedef struct fuzzer {
    observer base;
    candidate *tested;
    gen_request request; // the first seed, operations and profiles; its suite isn't read
    double seconds;
    size_t max_cases;
    bool strict;
    const char *file;        // where the saved cases will be
    terminal_report *report; // is told of all that doesn't fail
    progress *meter;

    session run;
    score counts;
    uint64_t rounds; // begun; each has a seed
    double started;
    evidence kept;
    finding *findings; // their examples are among the saved
    const exhibit *failures[QX_OP_COUNT][QX_PROFILE_COUNT];
    const exhibit *saved[FUZZ_MAX_SAVED]; // shrunk; one at most for an operation and profile
    size_t saved_count;
} fuzzer;

// The sequence of cases depends only on the request and on what the candidate supports.
void fuzz(fuzzer *self);

// The failures, their explanations and the score.
void fuzz_report(const fuzzer *self);

void fuzz_close(fuzzer *self);

#endif
