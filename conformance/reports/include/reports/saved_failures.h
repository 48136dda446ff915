// Writes every failure of a run as a vector file, which is also a baseline (runner/baseline.h).
#ifndef REPORTS_SAVED_FAILURES_H
#define REPORTS_SAVED_FAILURES_H

#include <stdio.h>

#include "base/progress.h"
#include "explain/diagnosis.h"
#include "runner/session.h"

typedef struct saved_failures {
    observer base;
    FILE *stream;
    const session *run;
    size_t count;
    // Shrinking waits for the run's end, so that its questions can't change a port's answers.
    struct waiting_failure *first;
    struct waiting_failure *last;
    size_t waiting_bytes;
    arena memory;
} saved_failures;

saved_failures saved_failures_to(FILE *stream, const session *run);

// Asks the candidates more, to shrink the cases. The caller checks the stream for errors.
void saved_failures_finish(saved_failures *saved, finding *const *findings, progress *meter);

#endif
