// Writes cases out for whoever can't be reached by a link (docs/export.md).
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "base/arena.h"
#include "base/problem.h"
#include "vectors/case.h"

// The first member of each format's own struct. Nothing appears at the path until `finish`
// succeeds, and what is unfinished goes when the program ends. A program has one at a time.
typedef struct exporter {
    // The case's operation must be known, and defined in its profile.
    bool (*add)(struct exporter *self, const vector_case *vector, problem *trouble);
    bool (*finish)(struct exporter *self, problem *trouble);
} exporter;

typedef struct export_request {
    const char *path;
    bool strict;            // whether a program holds its port to this project's rules
    arena *memory;          // for the exporter
    qx_op_set required_ops; // those that a program must compare
    bool either_release;    // whether a program asks in tflm what its port declines in tflm-f64
} export_request;

// Each is NULL, with the reason in `trouble`, if the path can't be written.
exporter *export_as_program(const export_request *request, problem *trouble);
exporter *export_as_questions(const export_request *request, problem *trouble);
exporter *export_as_hex(const export_request *request, problem *trouble);
exporter *export_as_raw(const export_request *request, problem *trouble);

#endif
