// Output files that appear whole and together, or not at all.
//
// Each is written under a temporary name beside its target. Those that are not committed are
// removed when the program exits or a signal ends it. A program has one such set at a time.
#ifndef VECTORS_OUTPUT_FILE_H
#define VECTORS_OUTPUT_FILE_H

#include "problem.h"

// Adds a file to the set; NULL if it can't be made. "-" is standard output. That, and whatever else
// is not a regular file, is written in place. The caller doesn't close the stream.
FILE *output_open(const char *path, problem *trouble);

// Closes the set's files and, if every write succeeded, gives them their names.
bool output_commit(problem *trouble);

// Closes and removes the set's files.
void output_discard(void);

// Whether writing `path` would write to standard output.
bool output_is_stdout(const char *path);

#endif
