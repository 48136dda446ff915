// What the files about matches share: the exhibits in question, and the search among arithmetics.
#ifndef EXPLAIN_MATCH_SEARCH_H
#define EXPLAIN_MATCH_SEARCH_H

#include "explain/matches.h"

typedef struct docket_entry {
    const exhibit *shown;
    size_t cost; // of computing it, in about the time of one product
    size_t order;
} docket_entry;

// The exhibits in scope: the failures and then the passes, the cheapest of each first.
typedef struct docket {
    docket_entry *entries;
    size_t count;
    size_t failures;
    qx_op op;
    uint32_t labels;
} docket;

// Those in scope, and `more`, whose own are in it or not.
docket docket_of(const scope *about, const exhibit *const *more, size_t more_count, arena *memory);

size_t cost_of_call(const qx_call *call);

// The case with the outputs or the refusal that an arithmetic gives; `filler` may be NULL, or an
// answer whose last elements show what its port's unwritten outputs hold.
vector_case case_as(const ref_combination *arithmetic, const vector_case *vector,
                    const answer *filler, arena *memory);

// The same, where a profile that doesn't define the call gives way to the call's own.
vector_case prediction_of(const ref_combination *arithmetic, const vector_case *vector,
                          const answer *filler, arena *memory);

bool cases_answer_alike(const vector_case *one, const vector_case *other);

bool arithmetic_reproduces(const ref_combination *arithmetic, const exhibit *shown);

static inline size_t arithmetic_size(const ref_combination *arithmetic)
{
    return arithmetic->count + arithmetic->has_profile;
}

// The index after its last mistake stands for its profile.
ref_combination without_part(const ref_combination *whole, size_t index);

// The smallest arithmetics that reproduce the whole docket, however little it shows.
matches search_docket(const docket *all);

// Adds a rival in its place by likelihood, unless it is there or is the least likely of too many.
void add_rival(matches *matching, const ref_combination *rival);

// Keeps the rivals whose QX_BIT is in `kept`, and derives `profiles` and `mistakes` from them.
void keep_rivals(matches *matching, uint32_t kept);

// False for nothing, for a port that is right, and for a symptom.
bool explains_wrong_values(const matches *matching, const docket *all);

// Whether the failing cases are too few to vouch for the matches without fresh ones.
bool needs_confirming(const matches *matching, const docket *all);

// Whether the docket's wrong elements are too many, or too particular, to fit by chance.
bool is_beyond_chance(const matches *matching, const docket *all);

#endif
