// Explains a port's mismatches: groups them, and names what reproduces each group or its pattern.
#ifndef EXPLAIN_DIAGNOSIS_H
#define EXPLAIN_DIAGNOSIS_H

#include <stdio.h>

#include "explain/matches.h"

// Mismatches that have one explanation, or none.
typedef struct finding {
    qx_op_set ops;
    uint32_t profiles;                 // that the cases were asked in
    uint32_t profiles_of[QX_OP_COUNT]; // the same for each operation; not kept for a model
    size_t compared;
    size_t failed;
    bool on_project_rules; // all of its failures are
    matches matching;
    patterns pattern;       // only where nothing matches
    const exhibit *example; // the smallest case that failed
    const exhibit *shrunk;  // NULL until investigation_shrink has made it of the example
    const exhibit *worst;   // the case with the most wrong elements; not kept for a model
    struct finding *next;
} finding;

// Most failures first; NULL if there was no mismatch. They live in kept->memory.
finding *diagnose(evidence *kept);

// An observer that keeps evidence on every candidate that isn't built in.
typedef struct investigation {
    observer base;
    evidence *kept;     // one for each candidate
    finding **findings; // likewise, once concluded
    size_t count;
    bool includes_built_in; // keep evidence on those too
} investigation;

investigation investigation_of(size_t candidates, arena *memory);
void investigation_conclude(investigation *inquiry);
void investigation_close(investigation *inquiry);

// Shrinks the examples of each candidate's first `most` findings, once for all reports.
void investigation_shrink(investigation *inquiry, candidate *const *tested, size_t most);

// What the finding is about, and what explains it. A mistake's cause and fix are left out if an
// `earlier` finding, from that one up to this, has given them.
void print_finding(FILE *stream, const finding *found, const finding *earlier);

// The same without its first line.
void print_explanation(FILE *stream, const finding *found, const finding *earlier);

// Its first line; and the lines that name what matches, or the pattern.
void print_subject(FILE *stream, const finding *found);
void print_conclusion(FILE *stream, const finding *found);

// How many of its mistakes to give the cause and fix of: all, or none if they are too many.
size_t mistakes_worth_telling(const finding *found);

// Whether an earlier finding has named one of its mistakes.
bool finding_is_told(const finding *found, const finding *earlier);

#endif
