// Prints measurements, as a table or as JSON lines.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <qexact/context.h>

#include "cases.h"
#include "measure.h"
#include "saved_run.h"

// `earlier` is NULL, or a saved run that each row is compared with.
void report_table_heading(const qx_context *lib, bool held_to_avx2, bool compares);
void report_table_rows(const bench_case *which, const workload *load, const measurements *results,
                       const json_t *earlier);
void report_json_lines(FILE *stream, const bench_case *which, const workload *load,
                       const measurements *results, const json_t *earlier);

// Adds those lines to a run in memory.
void report_to_run(json_t *run, const bench_case *which, const workload *load,
                   const measurements *results);

#endif
