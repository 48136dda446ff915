// A session puts cases to candidates, keeps the score, and tells its observers of each result.
#ifndef RUNNER_SESSION_H
#define RUNNER_SESSION_H

#include "core/elements.h"
#include "runner/judge.h"

// Which cases to run. An empty set, or no ids, takes all.
typedef struct selection {
    qx_op_set ops;
    uint32_t profiles;      // bit 1 << profile
    qx_types types;         // of the first input or the first output
    const char *const *ids; // whole ids, or shell patterns
    size_t id_count;
} selection;

bool selection_takes(const selection *chosen, const vector_case *vector);

// How a verdict counts.
typedef enum standing {
    STANDING_PASSED,
    STANDING_FAILED,
    STANDING_SKIPPED,
    STANDING_EXCUSED, // it departs from a rule of this project that it isn't held to
    STANDING_KNOWN,   // it fails just as the baseline says
    STANDING_COUNT
} standing;

// One case put to one candidate.
typedef struct result {
    const candidate *tested;
    size_t candidate_index;
    const char *file; // where the case came from; NULL if it was generated
    const vector_case *vector;
    const answer *given;
    judgement judged;
    standing counted;
    bool reproduced; // a case from a file of saved failures, which fails as it did
} result;

// A result lives only until `see` returns.
typedef struct observer {
    void (*see)(struct observer *self, const result *seen);
    struct observer *next;
} observer;

typedef struct tally {
    size_t standings[STANDING_COUNT];
    size_t verdicts[VERDICT_COUNT];
    uint64_t elements; // of outputs, compared in the cases that passed or failed
    size_t reproduced; // to compare those is what replaying saved failures is for
} tally;

size_t tally_size(const tally *counts);
size_t tally_skipped(const tally *counts); // the excused too
bool tally_all_skipped(const tally *counts);

// NULL if an output element was compared, or a saved failure reproduced; otherwise why none was.
const char *tally_shortfall(const tally *counts);

// One value of --op, --profile, --type or --id. A run fails if it compares nothing for one.
typedef struct demand {
    const char *spelling; // such as "--op conv2d"
    selection cases;
    bool *met; // for each candidate
    struct demand *next;
} demand;

demand *demands_of(const selection *chosen, size_t candidate_count, arena *memory);

#define NAMED_CASES 3
#define NAMED_ID_BYTES 120

// A number of cases, with the ids of the first.
typedef struct case_roll {
    size_t count;
    char ids[NAMED_CASES][NAMED_ID_BYTES];
} case_roll;

typedef struct score {
    tally all;
    tally project_rules; // the part of `all` that rests on rules of this project
    tally cells[QX_OP_COUNT][QX_PROFILE_COUNT];
    case_roll absent;  // cases that failed for a missing or stale record
    case_roll untried; // but for the excused
    case_roll gone;    // known failures that no longer fail
    case_roll changed; // and those that fail differently
    size_t silence;    // the cost of its crashes and timeouts since its last answer
} score;

typedef struct session {
    candidate *const *candidates;
    score *scores; // one for each candidate, zeroed
    size_t candidate_count;
    bool strict;  // hold every candidate to this project's rules
    bool require; // a case that wasn't compared fails
    bool partial; // a case without a current record is only skipped
    // A case in tflm-f64 that a candidate declines, or has a stale record of, is asked in tflm.
    bool either_release;
    bool thorough;          // go on trying a candidate that has stopped answering for much longer
    struct baseline *known; // may be NULL
    demand *demands;
    const char *file; // of the cases now coming; NULL for generated ones
    observer *observers;
} session;

// A case_sink; `user` is the session.
bool session_take(void *user, const vector_case *vector);

// Over all candidates.
tally session_total(const session *run);

// What a candidate's run lacks to be a pass, whatever its answers were: records, tries, a current
// baseline, any output element, or one for each demand. NULL if it lacks nothing. The text may live
// in `memory`.
const char *session_shortfall(const session *run, size_t candidate_index, arena *memory);

// No case failed, and no candidate has a shortfall.
bool session_succeeded(const session *run);

#endif
