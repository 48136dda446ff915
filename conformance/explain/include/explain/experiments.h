// Asks a port further questions, within a budget, to learn why it fails.
#ifndef EXPLAIN_EXPERIMENTS_H
#define EXPLAIN_EXPERIMENTS_H

#include "base/progress.h"
#include "explain/evidence.h"

// The budget is counted in questions, so that a port gets the same ones on every machine. A large
// call, a crash and a hang each count as several.
typedef struct experimenter {
    candidate *tested;
    evidence *kept;  // where the answers go
    progress *meter; // may be NULL
    qx_types types;  // as in a selection: a port may know no others
    size_t budget;
    size_t spent;
    size_t limit; // no question is asked once `spent` has reached it; at most `budget`
    size_t asked;
    double deadline; // a backstop for a port that is slow to compute
    bool hurried;    // a hang is expected, so it isn't worth the whole timeout
    double slowest;  // seconds, of an answer
    bool restarts;   // the next answer takes a start of the port besides
} experimenter;

#define DEFAULT_QUESTIONS SIZE_MAX

// DEFAULT_QUESTIONS chooses by the way that the candidate is reached. A recording gets none.
experimenter experimenter_of(candidate *tested, evidence *kept, size_t questions, progress *meter);

bool can_experiment(const experimenter *lab);

// Lets the next piece of work spend at most `questions`. Returns the limit to put back after it.
size_t experiments_limit(experimenter *lab, size_t questions);

// Has the reference answer the call, whose outputs need no data, asks the port and judges it. The
// exhibit passed, mismatched, crashed or timed out, and has joined the evidence, with which it
// lives. NULL if the call is invalid or rests on a project rule, the port declines it, or the port
// can't be asked. `scratch` may be cleared afterwards.
const exhibit *experiment(experimenter *lab, const qx_call *call, arena *scratch);

// The same where a project rule may decide the answer, for a failure that is about one.
const exhibit *experiment_on_rules(experimenter *lab, const qx_call *call, arena *scratch);

// Whether given.outputs holds the port's values, and the call's outputs the right ones.
static inline bool exhibit_has_values(const exhibit *shown)
{
    return shown->vector.error == QX_OK && shown->given.transport_status == VERDICT_PASS &&
           shown->given.found.status == QX_OK;
}

#endif
