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

// One candidate's answers that count as passed or as a mismatch, by operation.
typedef struct evidence {
    exhibit *of[QX_OP_COUNT];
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

#define MAX_PATTERNS 8

// What the failures in scope have in common, as phrases such as "only at ties".
typedef struct patterns {
    size_t count;
    const char *phrases[MAX_PATTERNS];
} patterns;

patterns find_patterns(const scope *about, arena *memory);

// The smallest part of a mismatch that the candidate still gets wrong in its values; `failing`
// itself if there is none. It asks a few hundred questions at most, always the same ones.
const exhibit *shrink(candidate *tested, const exhibit *failing, arena *memory);

#endif
