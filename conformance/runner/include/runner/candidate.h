// A candidate is whatever is under test, however it is reached: the runner asks, and it answers.
#ifndef RUNNER_CANDIDATE_H
#define RUNNER_CANDIDATE_H

#include "base/arena.h"
#include "base/problem.h"
#include "conformance/trial.h"
#include "vectors/case.h"

// Baselines store these numbers.
typedef enum verdict {
    VERDICT_PASS,
    VERDICT_MISMATCH,
    VERDICT_UNSUPPORTED,
    VERDICT_TOO_LARGE, // for the target's memory
    VERDICT_CRASH,
    VERDICT_TIMEOUT,
    VERDICT_HARNESS_ERROR, // the exchange broke down, so nothing is known of the arithmetic
    VERDICT_STALE,         // a recording of another call
    VERDICT_MISSING,       // a recording that has nothing for the case
    VERDICT_UNTRIED,       // only in a session's results, for an answer that is `untried`
    VERDICT_COUNT
} verdict;

const char *verdict_name(verdict outcome);

// What came back for one case. Its pointers are into the arena given to `ask`, or static.
typedef struct answer {
    // VERDICT_PASS if an answer came, be it a refusal or a wrong one; otherwise why none did.
    verdict transport_status;
    qx_findings found;  // the port's status, and what its buffers showed
    void **outputs;     // one for each of the case's and laid out alike, if found.status is QX_OK
    const char *detail; // NULL, or a phrase on the transport status or the refusal
    const char *log;    // NULL, or the lines that the port printed meanwhile
    bool unfit_value;   // the harness error is an element that its type can't hold
    bool untried;       // it wasn't asked, having stopped answering; the status is a guess
    uint32_t trespass;  // of a crash at a guard page: which buffer, which end, and whether it wrote
} answer;

// The first member of each kind's own struct.
typedef struct candidate {
    const char *name;
    const char *option;                // the flag of `qx verify` that reaches it, such as "--port"
    const char *value;                 // and that flag's value
    bool built_in;                     // so it is held to this project's rules too
    const struct ref_mistake *mistake; // NULL, or the catalogued one that it makes
    bool unguarded;                    // firmware that can't see a read past an input
    bool insisted; // the case now coming is tried whatever came before, and costs no patience
    double short_timeout; // 0, or fewer seconds for that case than its timeout, on this machine
    answer (*ask)(struct candidate *self, const vector_case *vector, arena *memory);
    void (*close)(struct candidate *self); // frees it
} candidate;

// A name that builtin_port_open takes. NULL, with the reason in `trouble`, if there is none such.
candidate *candidate_of_builtin(const char *name, problem *trouble);

// The port that makes a catalogued mistake, named "wrong:NAME".
candidate *candidate_of_mistake(const struct ref_mistake *mistake);

// A port in this process, which must outlive the candidate.
candidate *candidate_of_port(const qx_port *port);

// Puts a case to a port in this process, with `placements` as in trial.h.
answer ask_port(const qx_port *port, const vector_case *vector, size_t placements, arena *memory);

#endif
