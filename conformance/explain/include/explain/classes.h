// Splits an operation's failures into classes by experiment, and finds the condition of each.
#ifndef EXPLAIN_CLASSES_H
#define EXPLAIN_CLASSES_H

#include "explain/experiments.h"
#include "explain/probes.h"

// In the order in which they are studied. A fault that makes large errors makes small ones too.
typedef enum symptom {
    SYMPTOM_NONE,
    SYMPTOM_CRASH,
    SYMPTOM_WRONG_VALUES,
    SYMPTOM_MISDEED, // right values, but a stray write or the like
    SYMPTOM_REFUSAL,
    SYMPTOM_OFF_BY_ONE,
    SYMPTOM_HANG,
    SYMPTOM_ODD_CALL, // any failure of a call that is invalid or empty
    SYMPTOM_COUNT
} symptom;

symptom symptom_of(const exhibit *shown);

// What experiments have shown of a class.
typedef struct explained_class {
    uint32_t symptoms;  // QX_BIT of each
    patterns condition; // each phrase starts with "only", and holds in all of the class's failures
    const struct condition *literals; // the same, for class_admits
    size_t meeting;                   // cases and experiments that meet the condition
    size_t meeting_failed;
    size_t experiments; // on the whole operation
    bool has_siblings;  // other classes of the operation, for which the condition doesn't speak
    const exhibit *shrunk;
    const exhibit *twin;     // NULL, or a call that passes and differs from `shrunk` in one thing
    const char *twin_change; // such as "the bias (i32, not absent)"
    located_step step;
    exhibit *members; // copies of its failures, and of all passes
    struct explained_class *next;
} explained_class;

// Whether a failure of the class's operation meets its condition, in each element that differs.
bool class_admits(const explained_class *told, const exhibit *failure);

// No condition confines it, and four in five calls fail. A wrong rescale spoils only some values,
// which small calls mostly lack, so half of the run's cases are enough there.
bool fails_everywhere(const explained_class *told);

// Of the operation's crashes and timeouts in the evidence, and of the mismatches in `about`, but
// for those in the profiles that are `named` already.
explained_class *find_classes(experimenter *lab, qx_op op, const scope *about, uint32_t named,
                              arena *memory);

#endif
