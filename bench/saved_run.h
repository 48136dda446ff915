// An earlier run's JSON lines, to compare this one with or to draw.
#ifndef BENCH_SAVED_RUN_H
#define BENCH_SAVED_RUN_H

#include <jansson.h>

#include "base/problem.h"

#define SAVED_RUN_FORMAT 1

// An object of cases, each an object of ports and their lines; the caller frees it with
// json_decref. NULL on bad input.
json_t *saved_run_read(const char *path, problem *trouble);

// Adds a line that has a case and a port; the run shares it.
void saved_run_add(json_t *run, json_t *line);

// 0 if the run, which may be NULL, didn't time that.
double saved_ns(const json_t *run, const char *case_name, const char *port);

#endif
