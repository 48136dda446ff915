// Tries every input of an elementwise operation on a port.
//
// Inputs are numbered by their bits. A pair's number has the first operand in its high byte.
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include "base/progress.h"
#include "ref/steps.h"
#include "runner/session.h"

// The most inputs in one call.
#define SWEEP_BLOCK 8192
#define SWEEP_MISSES 8

// What stays the same throughout a sweep.
typedef struct sweep_subject {
    qx_op op;
    qx_profile profile;
    qx_attrs attrs;
    qx_tensor inputs[2]; // types and encodings only; the second is absent unless pairs are swept
    qx_tensor output;
    ref_pair pair; // of rescale
} sweep_subject;

// Whether it sweeps accumulators past one multiplier and shift, which are inputs of the call too.
static inline bool sweep_rescales(qx_op op)
{
    return op == QX_OP_RESCALE;
}

// The types that the first input may have in a sweep. None if the operation can't be swept: that
// takes an element-wise one with one output, and inputs of 16 bits in all or one f32.
qx_types sweep_input_types(qx_op op);

// How many of the call's inputs are swept: 1 or 2.
size_t sweep_operand_count(qx_op op);

// How many inputs there are.
uint64_t sweep_domain_size(const sweep_subject *subject);

// Inputs that all rest on a project rule, or none of which does.
typedef struct sweep_span {
    uint64_t first;
    uint64_t count;
    bool project_rule;
} sweep_span;

typedef struct sweep_plan {
    const sweep_subject *subject;
    size_t span_count;
    sweep_span *spans; // in order
} sweep_plan;

// Covers inputs first..last, which must be in the domain. False if the reference refuses.
bool sweep_plan_make(sweep_plan *plan, const sweep_subject *subject, uint64_t first, uint64_t last,
                     arena *memory, problem *trouble);

// A call with room for a block. It points into itself, so it must stay where it was made.
typedef struct sweep_block {
    const sweep_subject *subject;
    qx_call call;
    qx_tensor inputs[3];
    qx_tensor output;
    uint64_t first;
    size_t count;
} sweep_block;

sweep_block *sweep_block_new(const sweep_subject *subject, arena *memory);

// Makes the call that of `count` inputs from `first`, 1..SWEEP_BLOCK of them.
void sweep_block_load(sweep_block *block, uint64_t first, size_t count);

// Writes the reference's answers for a block that lies within one span of a plan.
void sweep_expect(const sweep_block *block, void *outputs);

// An input that the port got wrong, with the block that it was asked in.
typedef struct sweep_miss {
    uint64_t input;
    int64_t want;
    int64_t got;
    qx_status status; // `got` means nothing unless this is QX_OK
    sweep_span block;
} sweep_miss;

typedef struct sweep_outcome {
    uint64_t total;
    uint64_t passed;
    uint64_t failed;
    size_t miss_count;
    sweep_miss misses[SWEEP_MISSES]; // the lowest, in order
    // VERDICT_PASS unless the sweep was cut short. The inputs then under way count as failed.
    verdict transport_status;
    const char *detail;
    const char *log; // may be NULL
} sweep_outcome;

typedef struct sweeper {
    sweep_plan plan;
    candidate *tested; // one that --port opens
    size_t threads;    // 0 for one a processor; a port that isn't thread-safe gets one
    double timeout_seconds;
    bool strict;
    progress *meter;
} sweeper;

// Tries the spans that rest on project rules, or the others, in a child process.
sweep_outcome sweep_run(const sweeper *job, bool project_rules, arena *memory);

// Runs both and explains what fails. True if none failed, and only project rules were declined.
bool sweep_and_report(FILE *stream, const sweeper *job);

#endif
