// Finds the step in which a port goes wrong, with calls that isolate the steps (docs/probes.md).
#ifndef EXPLAIN_PROBES_H
#define EXPLAIN_PROBES_H

#include "explain/evidence.h"

struct experimenter;

// In the order in which a layer takes them.
typedef enum stage {
    STAGE_UNKNOWN,
    STAGE_ADDRESSING,
    STAGE_PRODUCTS,
    STAGE_SUM,
    STAGE_BIAS,
    STAGE_RESCALE,
    STAGE_ZERO_POINT,
    STAGE_CLAMP,
    STAGE_COUNT
} stage;

// As in "the zero point"; NULL for STAGE_UNKNOWN.
const char *stage_name(stage step);

#define MAX_STEP_SENTENCES 3

// Whole sentences, each on what the port did. Without a stage they say what was ruled out, or there
// are none.
typedef struct located_step {
    stage step;
    size_t count;
    const char *sentences[MAX_STEP_SENTENCES];
    const char *as_if; // NULL, or the one hypothesis that held, in words
} located_step;

// Keeps the shapes and attributes of a failing case, and asks at most MAX_PROBES questions. It
// takes any failure: a crash or a wrong refusal too.
#define MAX_PROBES 200
located_step locate_step(struct experimenter *lab, const exhibit *shrunk, arena *memory);

#endif
