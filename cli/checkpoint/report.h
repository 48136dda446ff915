// What became of each tensor of a checkpoint that was quantized.
#ifndef CLI_CHECKPOINT_REPORT_H
#define CLI_CHECKPOINT_REPORT_H

#include "analysis/loss.h"
#include "formats/safetensors.h"

typedef struct fate {
    const safetensors_entry *stored;
    const char *kept; // why it was copied; NULL if it was quantized
    loss lost;
} fate;

typedef struct checkpoint_report {
    int32_t axis;
    size_t count;
    fate *fates;
    uint64_t output_bytes; // of the tensors' data
} checkpoint_report;

void print_checkpoint_table(FILE *stream, const checkpoint_report *report);
void write_checkpoint_json(FILE *stream, const checkpoint_report *report);

#endif
