// What became of each tensor of a checkpoint that was quantized.
#ifndef CLI_CHECKPOINT_REPORT_H
#define CLI_CHECKPOINT_REPORT_H

#include "analysis/checkpoint.h"

void print_checkpoint_table(FILE *stream, const checkpoint_report *report);
void write_checkpoint_json(FILE *stream, const checkpoint_report *report);

#endif
