// Checks and times several ports on one call.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "entrant.h"
#include "vectors/problem.h"

typedef struct measurement {
    const entrant *who;
    double ns;        // the fastest run
    size_t differing; // output elements that aren't the reference's
} measurement;

typedef struct measurements {
    size_t count;
    measurement of[MAX_ENTRANTS]; // only the entrants that support the call
} measurements;

double now_ns(void);

// The first entrant's outputs are the right ones. Each entrant is timed for about `budget_ns`.
// False if one refuses the call, or must match and doesn't.
bool measure(const qx_call *call, const entrant *entrants, size_t count, double budget_ns,
             measurements *results, problem *trouble);

#endif
