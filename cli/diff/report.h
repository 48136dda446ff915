// What qx diff found, as text and as one HTML page (docs/reports.md).
#ifndef CLI_DIFF_REPORT_H
#define CLI_DIFF_REPORT_H

#include <stdio.h>

#include "analysis/model_diff.h"

void print_model_diff(FILE *stream, const model_diff *diff);

// Parts of that: which other layers such a fault may lie in, or shows in too; and the last line.
void print_fault_reach(FILE *stream, const model_diff *diff, size_t index);
void print_layer_counts(FILE *stream, const model_diff *diff);

// And a few lines, or nothing: what the dump lacks; and which sample this is, what is unchecked,
// and which release the device is.
void print_dump_gaps(FILE *stream, const model_diff *diff);
void print_release(FILE *stream, const model_diff *diff);

void write_diff_page(FILE *stream, const model_diff *diff, const char *model_path,
                     const char *dump_path);

#endif
