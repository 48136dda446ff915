// Checks and times several ports on one call.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "base/problem.h"
#include "cases.h"
#include "entrant.h"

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

// Times one port on several calls, which take turns. One that it doesn't support gets an infinite
// time. False, with that call's index in `failed`, if it refuses one or differs from the judge.
bool measure_in_turns(const workload *loads, size_t count, const entrant *judge, const entrant *who,
                      double budget_ns, double *ns, size_t *failed, problem *trouble);

#endif
