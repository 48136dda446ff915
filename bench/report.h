// Prints measurements, as a table or as JSON lines.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "cases.h"
#include "measure.h"

void report_table_heading(const char *backend, bool held_to_avx2);
void report_table_rows(const bench_case *which, const workload *load, const measurements *results);
void report_json_lines(const bench_case *which, const measurements *results);

#endif
