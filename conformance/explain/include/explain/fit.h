// Finds a port's own arithmetic, as a profile file states it, by experiment.
#ifndef EXPLAIN_FIT_H
#define EXPLAIN_FIT_H

#include "explain/identity.h"
#include "ref/profile.h"

typedef enum fit_outcome {
    FIT_UNANSWERED, // in the parent's label, or not tried
    FIT_AS_PARENT,
    FIT_OWN,
    FIT_FAILED,
} fit_outcome;

typedef struct op_fit {
    fit_outcome outcome;
    size_t questions; // that found the arithmetic
    size_t checked;   // other cases with values, which it then gave
    // The rest is for FIT_FAILED.
    const char *reason;
    const exhibit *failing; // judged in `nearest`; NULL if no case was asked
    bool is_replayable;     // it is a case of the suite in the parent's arithmetic
    ref_arithmetic nearest; // states nothing unless it explains most failures of the experiments
} op_fit;

typedef struct port_fit {
    const candidate *tested;
    const identity *known;
    gen_request request;
    size_t stride;       // the check asks one in so many of the suite's cases
    ref_profile profile; // states nothing for an operation that failed
    size_t questions;    // in all, with the checks and the parents that were given up
    size_t fitted;       // operations
    size_t failed;
    op_fit of[QX_OP_COUNT];
} port_fit;

// Fits the operations that `known` has answers to: `all` of them, checked on the whole of the
// request's suite, or else those whose answers no profile gives, checked on a sample of it. The
// request's profiles limit the parents.
port_fit *fit_port(candidate *tested, const identity *known, gen_request request, bool all,
                   progress *meter, arena *memory);

#endif
