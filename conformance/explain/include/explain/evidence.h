// What a port answered, kept so that it can be explained once all answers are in.
#ifndef EXPLAIN_EVIDENCE_H
#define EXPLAIN_EVIDENCE_H

#include "ref/mistakes.h"
#include "runner/session.h"

// One case with its answer, both whole copies.
typedef struct exhibit {
    vector_case vector;
    answer given;
    judgement judged;
    const char *file;
    bool is_experiment; // the explainer made it up, so it counts in no score
    struct exhibit *next;
} exhibit;

exhibit *exhibit_of(const vector_case *vector, const answer *given, arena *memory);

// The exhibit as the result that it was, to be described.
result exhibit_result(const candidate *tested, const exhibit *shown);

// The bytes of a call's data.
size_t call_bytes(const qx_call *call);

// Past this many bytes, further answers aren't kept.
#define EVIDENCE_MAX_BYTES ((size_t)256 << 20)

// One candidate's answers that count as passed or as failed, by operation.
typedef struct evidence {
    exhibit *of[QX_OP_COUNT];
    exhibit *unanswered[QX_OP_COUNT]; // crashes and timeouts
    size_t bytes;
    size_t dropped;
    arena memory;
} evidence;

void evidence_add(evidence *kept, const result *seen);

// Which exhibits of one operation a question is about.
typedef struct scope {
    const exhibit *first;
    uint32_t profiles;  // QX_BIT of each
    bool project_rules; // whether cases on those count
} scope;

// The first exhibit in scope after `previous`, which may be NULL; NULL past the last.
const exhibit *scope_next(const scope *about, const exhibit *previous);

#define MAX_PATTERNS 12

// What the failures in scope have in common, as phrases such as "only at ties".
typedef struct patterns {
    size_t count;
    const char *phrases[MAX_PATTERNS];
} patterns;

// "always ±1", or "as large as 7".
const char *spell_widest(uint64_t widest, bool in_ulp, arena *memory);

// From the answers in scope alone, so it may be chance. For a port that can't be asked again.
patterns find_patterns(const scope *about, arena *memory);

// The smallest part of a mismatch that the candidate still gets wrong in its values; `failing`
// itself if there is none. It asks a few hundred questions at most, always the same ones.
const exhibit *shrink(candidate *tested, const exhibit *failing, arena *memory);

// The same, where `try_part` returns the exhibit of a part that still fails, or else NULL.
typedef const exhibit *part_trial(void *user, const qx_call *part, arena *scratch);
const exhibit *shrink_with(const exhibit *failing, part_trial *try_part, void *user);

// Whether the reference gives what the case expects. One from a file may hold another arithmetic's
// values, and then a call derived from it would be judged by the wrong one.
bool follows_reference(const exhibit *shown);

#endif
