// Finds the points of a series whose neighbour is twice as fast for the work that it does.
#ifndef BENCH_CLIFFS_H
#define BENCH_CLIFFS_H

#include "lineup.h"
#include "series.h"

typedef struct timed_point {
    size_t n;
    double work;
    double ns; // infinite if the port doesn't support it
} timed_point;

typedef struct point_pair {
    size_t slow, fast; // indices
} point_pair;

// How many times slower the first is for its work. Where the work differs by over a quarter, this
// is at most how many times longer the whole call takes.
double steepness(timed_point slow, timed_point fast);

// The pairs to time again, at most `count`. If `ordered`, points whose n differ by 1 are
// neighbours; otherwise each is compared with the fastest.
size_t find_suspects(const timed_point *points, size_t count, bool ordered, point_pair *pairs);

typedef struct sweep_totals {
    size_t series, points, cliffs;
} sweep_totals;

// Times and prints the series for each chosen port. False if one refuses a call or gets it wrong.
bool sweep_series(const series *which, const lineup *ports, const options *chosen,
                  sweep_totals *totals, problem *trouble);

#endif
