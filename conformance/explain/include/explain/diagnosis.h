// Explains a port's failures: groups them, and gives each group a name, or a condition and a step.
#ifndef EXPLAIN_DIAGNOSIS_H
#define EXPLAIN_DIAGNOSIS_H

#include <stdio.h>

#include "explain/classes.h"
#include "explain/matches.h"

// Failures that have one explanation, or none.
typedef struct finding {
    qx_op_set ops;
    uint32_t profiles;                 // that the cases were asked in
    uint32_t profiles_of[QX_OP_COUNT]; // the same for each operation; not kept for a model
    size_t compared;
    size_t failed;
    bool on_project_rules; // all of its failures are
    matches matching;
    patterns pattern;               // the size of the differences, and then their condition
    const explained_class *studied; // NULL where no experiment has confirmed the pattern
    const exhibit *example;         // the smallest case that failed; an experiment if none did
    const exhibit *shrunk;          // NULL, or a simpler call that fails too
    const exhibit *worst;           // the case with the most wrong elements; not kept for a model
    struct finding *next;
} finding;

// Most failures first; NULL if there was no failure to explain. They live with the evidence.
finding *diagnose(experimenter *lab);

// The finding whose class holds the case; NULL if it is in none.
const finding *finding_with_case(const finding *findings, const vector_case *vector);

// An observer that keeps evidence on every candidate that isn't built in.
typedef struct investigation {
    observer base;
    evidence *kept;     // one for each candidate
    finding **findings; // likewise, once concluded
    size_t count;
    bool includes_built_in; // keep evidence on those too
    qx_types types; // that the cases were chosen by, and that experiments keep to; 0 for all
} investigation;

investigation investigation_of(size_t candidates, arena *memory);

// Each candidate is asked up to `questions` more, as for experimenter_of. `meter` may be NULL.
void investigation_conclude(investigation *inquiry, candidate *const *tested, size_t questions,
                            progress *meter);
void investigation_close(investigation *inquiry);

// What the finding is about, and what explains it. A mistake's cause and fix are left out if an
// `earlier` finding, from that one up to this, has given them.
void print_finding(FILE *stream, const finding *found, const finding *earlier);

// The same without its first line.
void print_explanation(FILE *stream, const finding *found, const finding *earlier);

// Its first line; and the lines that name what matches, or the pattern.
void print_subject(FILE *stream, const finding *found);
void print_conclusion(FILE *stream, const finding *found);

// Its condition as one phrase, such as "only without a bias, and only when the batch size is 2".
void print_condition(FILE *stream, const patterns *pattern);

// A line on the twin of its shrunk case, if it has one.
void print_twin(FILE *stream, const finding *found);

// How many of its mistakes to give the cause and fix of: all, or none if they are too many.
size_t mistakes_worth_telling(const finding *found);

// Whether an earlier finding has named one of its mistakes.
bool finding_is_told(const finding *found, const finding *earlier);

#endif
