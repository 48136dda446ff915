// Searches the settings of a profile file for those that give a port's answers. It asks nothing.
#ifndef EXPLAIN_FIT_SEARCH_H
#define EXPLAIN_FIT_SEARCH_H

#include "explain/evidence.h"
#include "ref/profile.h"

// Each stage's questions show a few settings, and depend little on those of later stages.
typedef enum fit_stage {
    FIT_ROUNDINGS,
    FIT_SUMS,
    FIT_MULTIPLIER,
    FIT_STAGE_COUNT,
} fit_stage;

// The search for one operation's arithmetic at one width.
typedef struct fit_search {
    qx_op op;
    ref_width width;
    ref_profile *trial; // states only what is being tried
    ref_arithmetic best;
    ref_arithmetic last_exact; // the last that gave every answer of its time
    ref_arithmetic sibling;    // what the chip does elsewhere: tried first, and preferred in a tie
    uint64_t misfit;           // of `best`: the bits of all its differences from the answers
    struct fit_clue *clues;
    uint64_t work; // in products and elements computed
    arena *memory;
} fit_search;

fit_search fit_search_of(qx_op op, ref_width width, qx_profile parent, arena *memory);

// Computes the call's outputs in an arithmetic. *on_rule, if given: whether a project rule decides.
bool fit_compute(fit_search *search, const ref_arithmetic *own, const qx_call *call, bool *on_rule);

// Keeps an answer with values. An arithmetic in which a project rule decides it is excused from it,
// unless it is `strict`.
void fit_add_clue(fit_search *search, const exhibit *shown, bool strict);

// Forgets the strict answers, and goes back to an arithmetic that gives all the others.
void fit_retreat(fit_search *search, const ref_arithmetic *earlier);

// Moves `best` to the simplest arithmetic with the least misfit that it finds, beginning with the
// stage's settings.
void fit_descend(fit_search *search, fit_stage first);

// The same from several starts, until it finds one that gives every answer; whether it did.
bool fit_solve(fit_search *search, fit_stage first);

// The answers that an arithmetic doesn't give.
typedef struct fit_misses {
    size_t count;
    const exhibit *smallest;
} fit_misses;

fit_misses fit_misses_of(fit_search *search, const ref_arithmetic *own);

#define FIT_MAX_RIVALS 256

// Arithmetics near `best` that give every answer too.
typedef struct fit_rivals {
    size_t count;
    ref_arithmetic each[FIT_MAX_RIVALS];
} fit_rivals;

void fit_find_rivals(fit_search *search, fit_stage stage, fit_rivals *rivals);

// Drops the rivals that would answer the call otherwise than `best`; whether there were any.
bool fit_drop_parted(fit_search *search, const qx_call *call, fit_rivals *rivals);

// Whether the operation takes any of the stage's settings under the search's parent.
bool fit_has_stage(const fit_search *search, fit_stage stage);

#endif
