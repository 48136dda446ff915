// Output files that appear whole and together, or not at all.
//
// Each is written under a temporary name beside its target. Those that are not committed are
// removed when the program exits or a signal ends it. A program has one such set at a time.
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include <limits.h>

#include "base/problem.h"

// Adds a file to the set; NULL if it can't be made. "-" is standard output. That, and whatever else
// is not a regular file, is written in place. The caller doesn't close the stream.
FILE *output_open(const char *path, problem *trouble);

// The same for a file that replaces none: if `path`, say a.jsonl, is taken when the set is
// committed, it becomes a-2.jsonl, a-3.jsonl and so on. The text at `*chosen` then changes to that.
FILE *output_open_numbered(const char *path, const char **chosen, problem *trouble);

// Closes the set's files and, if every write succeeded, gives them their names.
bool output_commit(problem *trouble);

// Closes and removes the set's files.
void output_discard(void);

// Whether writing `path` would write to standard output.
bool output_is_stdout(const char *path);

// Marks a file as one that the program reads, so that no output may replace it under any name.
// "-" is standard input. Whatever is no file is ignored.
void output_protect(const char *input);

// False if writing `path` would change a file that is protected. Opening and committing check this
// too; ask first to refuse before any work is done.
bool output_spares_inputs(const char *path, problem *trouble);

// False if the two would land in one file.
bool outputs_differ(const char *path, const char *other, problem *trouble);

// The absolute name, without links, of the file that `path` leads to, which needn't exist yet.
bool output_resolve(const char *path, char target[PATH_MAX]);

// False if `path` is a file that has content and is no earlier report. `starts` ends with NULL, and
// has a pattern of fnmatch for each kind of report: for its first KiB, without the white space.
bool output_replaces_only_report(const char *path, const char *const *starts, problem *trouble);

#endif
