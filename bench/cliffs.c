// Times a whole series briefly, then each suspect pair for longer.
#include "cliffs.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "measure.h"

static const double survey_ns = 1e6;  // for each point
static const double confirm_ns = 8e6; // for each of a pair
static const double suspect_ratio = 1.7;
static const double cliff_ratio = 2;

double steepness(timed_point slow, timed_point fast)
{
    const double whole = slow.ns / fast.ns;
    const double for_work = whole * fast.work / slow.work;
    return fmax(slow.work, fast.work) > 1.25 * fmin(slow.work, fast.work) ? fmin(whole, for_work)
                                                                          : for_work;
}

size_t find_suspects(const timed_point *points, size_t count, bool ordered, point_pair *pairs)
{
    size_t fastest = 0;
    for (size_t i = 1; i < count; i++) {
        fastest = points[i].ns < points[fastest].ns ? i : fastest;
    }
    size_t found = 0;
    for (size_t i = ordered ? 1 : 0; i < count; i++) {
        const size_t other = ordered ? i - 1 : fastest;
        if ((ordered && points[other].n + 1 != points[i].n) ||
            !isfinite(points[i].ns + points[other].ns)) {
            continue;
        }
        if (steepness(points[i], points[other]) >= suspect_ratio) {
            pairs[found++] = (point_pair){i, other};
        } else if (steepness(points[other], points[i]) >= suspect_ratio) {
            pairs[found++] = (point_pair){other, i};
        }
    }
    return found;
}

typedef struct port_sweep {
    const series *which;
    const entrant *judge;
    const entrant *who;
    bool json;
} port_sweep;

// Fills in the work and time of points that have their n.
static bool time_points(const port_sweep *sweep, timed_point *points, size_t count,
                        double budget_ns, problem *trouble)
{
    arena memory = {0};
    workload *loads = arena_take(&memory, count, sizeof *loads);
    for (size_t i = 0; i < count; i++) {
        loads[i] = series_point(sweep->which, points[i].n, &memory);
    }
    double ns[MAX_POINTS];
    size_t failed = 0;
    const bool ok =
        measure_in_turns(loads, count, sweep->judge, sweep->who, budget_ns, ns, &failed, trouble);
    for (size_t i = 0; i < count; i++) {
        points[i] = (timed_point){points[i].n, loads[i].work, ns[i]};
    }
    if (!ok) {
        problem_locate(trouble, "%s, n = %zu", sweep->which->name, points[failed].n);
    }
    arena_clear(&memory);
    return ok;
}

// Takes over `fields`.
static void print_json(const port_sweep *sweep, size_t n, json_t *fields)
{
    json_t *line = json_pack("{s:s,s:s,s:I}", "series", sweep->which->name, "port",
                             sweep->who->port.name, "n", (json_int_t)n);
    json_object_update_new(line, fields);
    json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(line);
    putchar('\n');
}

static void print_cliff(const port_sweep *sweep, timed_point slow, timed_point fast)
{
    const double ratio = slow.ns / slow.work * fast.work / fast.ns;
    if (sweep->json) {
        print_json(sweep, slow.n,
                   json_pack("{s:I,s:f}", "faster_n", (json_int_t)fast.n, "ratio",
                             round(ratio * 100) / 100));
        return;
    }
    printf("%-28s ", sweep->which->name);
    print_as_text(stdout, sweep->who->port.name);
    printf(": n = %zu (%.0f ns) is %.2fx slower for its work than n = %zu (%.0f ns)\n", slow.n,
           slow.ns, ratio, fast.n, fast.ns);
}

static bool sweep_port(const port_sweep *sweep, sweep_totals *totals, problem *trouble)
{
    size_t values[MAX_POINTS];
    timed_point points[MAX_POINTS] = {0};
    const size_t count = series_values(sweep->which, values);
    for (size_t i = 0; i < count; i++) {
        points[i].n = values[i];
    }
    if (!time_points(sweep, points, count, survey_ns, trouble)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        totals->points += isfinite(points[i].ns) ? 1 : 0;
        if (sweep->json && isfinite(points[i].ns)) {
            print_json(sweep, points[i].n,
                       json_pack("{s:f,s:I}", "ns", round(points[i].ns * 10) / 10, "work",
                                 (json_int_t)points[i].work));
        }
    }
    point_pair pairs[MAX_POINTS];
    const variable varies = sweep->which->varies;
    const size_t suspects =
        find_suspects(points, count, varies == DIMENSION || varies == STREAMED_SIZE, pairs);
    for (size_t i = 0; i < suspects; i++) {
        timed_point pair[] = {points[pairs[i].slow], points[pairs[i].fast]};
        if (!time_points(sweep, pair, 2, confirm_ns, trouble)) {
            return false;
        }
        if (steepness(pair[0], pair[1]) >= cliff_ratio) {
            print_cliff(sweep, pair[0], pair[1]);
            totals->cliffs++;
        }
    }
    fflush(stdout);
    return true;
}

// The line-up has every name that is asked for here.
static const entrant *entrant_named(const lineup *ports, const char *name)
{
    const entrant *next = ports->entrants;
    while (strcmp(next->port.name, name) != 0) {
        next++;
    }
    return next;
}

bool sweep_series(const series *which, const lineup *ports, const options *chosen,
                  sweep_totals *totals, problem *trouble)
{
    for (size_t i = 0; i == 0 || i < chosen->port_count; i++) {
        const char *name = chosen->port_count == 0 ? "lib" : ports->own[i].port.name;
        const port_sweep sweep = {which, entrant_named(ports, "scalar"), entrant_named(ports, name),
                                  chosen->json};
        if (!sweep_port(&sweep, totals, trouble)) {
            return false;
        }
    }
    return true;
}
