// Asks the questions that find one operation's arithmetic.
#ifndef EXPLAIN_FIT_EXPERIMENTS_H
#define EXPLAIN_FIT_EXPERIMENTS_H

#include "explain/fit.h"
#include "fit_questions.h"

// The types of a call, and whether it has a scale for each channel.
#define FIT_KINDS 64
typedef struct call_kind {
    uint64_t key;
    size_t declines;
    bool answered;
} call_kind;

#define FIT_KEPT_FAILURES 4

// The work on one operation.
typedef struct fitting {
    observer base;
    session run;
    score counts;
    port_fit *fit;
    op_fit *found;
    qx_op op;
    progress *meter;
    arena *memory;
    fit_search searches[REF_WIDTH_COUNT];
    fit_questioner askers[REF_WIDTH_COUNT];
    call_kind kinds[FIT_KINDS];
    bool answered[REF_WIDTH_COUNT];
    const exhibit *broken; // an answer that no arithmetic explains: a crash, a refusal, an overrun

    // Of the last case.
    bool keeps_passes;
    const exhibit *reply; // NULL if it was skipped, or passed and isn't kept
    verdict outcome;
    bool has_values;

    // Of the current check.
    ref_profile *checked;
    size_t cases;
    size_t passes;
    size_t since_failure;
    size_t failure_count;
    const exhibit *failures[FIT_KEPT_FAILURES]; // the smallest first
} fitting;

// The observer of a fitting's session.
void fit_see(observer *self, const result *seen);

// Whether it has values, and no fault but theirs.
bool exhibit_shows_arithmetic(const exhibit *shown);

// Goes through the stages at the asker's width. The search then has a misfit if nothing fits.
void fit_experiment(fitting *work, fit_questioner *asker);

// Asks what tells the best arithmetic from its rivals, and moves to another if it is contradicted.
void fit_part_rivals(fitting *work, fit_questioner *asker);

#endif
