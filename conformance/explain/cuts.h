// The ways in which a call may be cut down, from its operation's traits and roles.
#ifndef EXPLAIN_CUTS_H
#define EXPLAIN_CUTS_H

#include "base/arena.h"
#include "core/operations.h"

#define UNCUT (-1)

// For each tensor of a call, the dimension that has to be cut along with the others', or UNCUT.
typedef struct cut {
    int *inputs;
    int *outputs;
    // Whether positions are the first output's, and stand for as many of another tensor's as that
    // is times longer. Otherwise they are the inputs', whose lengths are equal.
    bool in_groups;
    struct cut *next;
} cut;

// These are guesses. One that doesn't suit the operation makes a call that the reference refuses.
const cut *cuts_of(const qx_call *call, arena *memory);

#endif
