// Reading and writing vector files (docs/vector-format.md).
#ifndef VECTORS_JSONL_H
#define VECTORS_JSONL_H

#include <stdio.h>

#include "base/problem.h"
#include "vectors/case.h"

// Streams the file's cases to `sink`; "-" is standard input. False on bad input, with the file,
// line and cause in `trouble`. A sink that stops the reading is no failure.
bool jsonl_read_file(const char *path, case_sink sink, void *user, problem *trouble);

// The same for a file that needs no answers: an output may lack its data, and so may an input
// unless `needs_input_data`. Such a tensor's `data` is NULL.
bool jsonl_read_calls(const char *path, bool needs_input_data, case_sink sink, void *user,
                      problem *trouble);

// Sets an attribute from its value as a vector file has it. A name needs no quotes, and a number
// may be any that strtod reads.
bool jsonl_read_attr(const char *text, qx_attr attr, qx_attrs *attrs, problem *trouble);

// False if the reader would refuse the case for its size.
bool jsonl_case_fits(const vector_case *vector, problem *trouble);

// Writes one case as one line. The caller checks the stream for errors.
void jsonl_write_case(FILE *stream, const vector_case *vector);

// The same without all that gives the answer away: the outputs' data, `error`, `why` and `source`.
void jsonl_write_question(FILE *stream, const vector_case *vector);

#endif
