// A benchmark case: a named call, and the port that the others are compared with.
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include <qexact/graph.h>

#include "base/arena.h"
#include "core/operations.h"

typedef struct workload {
    qx_call call;     // with its inputs filled, and outputs that are described but have no data
    double work;      // what one run does, in the unit below
    const char *unit; // of 10^9 of those a second, such as "Gelem/s"
    const qx_graph *model; // NULL, or what the call stands for
    size_t output_offset;  // in bytes past a cache line, and under 64
} workload;

typedef struct bench_case {
    const char *name;
    const char *yardstick; // a port's name
    workload (*build)(const void *recipe, arena *memory);
    const void *recipe;
    size_t size; // in elements, if its family comes in several sizes; otherwise 0
} bench_case;

// An operation has a case of its own in at most three types.
#define MAX_CASES (256 + 3 * QX_OP_COUNT)

typedef struct case_list {
    size_t count;
    bool every_size; // in: those families get each power of two, and not only the usual sizes
    bench_case cases[MAX_CASES];
    arena memory; // holds the names and recipes
} case_list;

void case_list_add(case_list *list, bench_case next);

// Every family's cases, in the order in which they run.
void case_list_fill(case_list *list);

bool is_usual_size(size_t size);

// The families.
void add_conversion_cases(case_list *list);
void add_layer_cases(case_list *list);
void add_table_cases(case_list *list);

#endif
