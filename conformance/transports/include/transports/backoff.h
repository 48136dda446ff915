// Keeps a candidate that has stopped answering from costing a restart or a timeout on every case,
// and still finds the cases that it does answer.
#ifndef TRANSPORTS_BACKOFF_H
#define TRANSPORTS_BACKOFF_H

#include "runner/candidate.h"

typedef enum op_standing {
    OP_UNSEEN,
    OP_ON_TRIAL, // its cases are tried until one fails
    OP_RARELY_TRIED,
} op_standing;

// What has happened since the last answer. All zero is a candidate in good standing.
typedef struct backoff {
    size_t failures;
    size_t timeouts; // among those
    size_t cost;
    size_t cases;  // that came while it was in bad standing
    size_t groups; // changes of family or profile among those
    size_t ops;    // new operations among those
    uint32_t last_group;
    op_standing op_standing[QX_OP_COUNT];
    bool profile_failed[QX_PROFILE_COUNT];
    bool declined;             // it has called a case unsupported meanwhile
    bool beyond_project_rules; // not only such cases failed, on which a faithful port may abort
    verdict last_verdict;
    char last_failure[256];
} backoff;

// Whether to put the case to the candidate. If not, `instead` is its answer.
bool backoff_admits(backoff *record, const vector_case *vector, answer *instead, arena *memory);

// Whether its silence has lasted too long to be put down to a slow start.
bool backoff_expects_hang(const backoff *record);

// After a case that was put to it: it answered, however wrongly, or it must be restarted.
void backoff_note_answer(backoff *record, const answer *given);
void backoff_note_failure(backoff *record, const vector_case *vector, const answer *given,
                          bool timed_out);

#endif
