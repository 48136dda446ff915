// Keeps a candidate that has stopped answering from costing a restart or a timeout on every case,
// and still finds the cases that it does answer.
#ifndef CONFORMANCE_BACKOFF_H
#define CONFORMANCE_BACKOFF_H

#include "candidate.h"

// What has happened since the last answer. All zero is a candidate in good standing.
typedef struct backoff {
    size_t failures;
    size_t cost;
    size_t cases;  // that came while it was in bad standing
    size_t groups; // changes of family or profile among those
    uint32_t last_group;
    bool op_failed[QX_OP_COUNT];
    bool beyond_project_rules; // not only such cases failed, on which a faithful port may abort
    verdict last_verdict;
    char last_failure[256];
} backoff;

// Whether to put the case to the candidate. If not, `instead` is its answer.
bool backoff_admits(backoff *record, const vector_case *vector, answer *instead, arena *memory);

// After a case that was put to it: it answered, however wrongly, or it must be restarted.
void backoff_note_answer(backoff *record);
void backoff_note_failure(backoff *record, const vector_case *vector, const answer *given);

#endif
