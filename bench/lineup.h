// The line-up: every port that this build and this machine can time.
#ifndef BENCH_LINEUP_H
#define BENCH_LINEUP_H

#include <qexact/context.h>

#include "entrant.h"
#include "options.h"
#include "runner/ports.h"

// The entrants point into it, so it stays where it was opened.
typedef struct lineup {
    size_t count;
    entrant entrants[MAX_ENTRANTS]; // the reference comes first
    qx_context scalar;
    qx_context best;  // behind the port "lib"
    qx_context alone; // the same on one thread
    builtin_port own[MAX_OWN_PORTS];
} lineup;

bool lineup_open(lineup *ports, const options *chosen, problem *trouble);

#endif
