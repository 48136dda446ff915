// All the families of an operation, and the order in which the suites have them.
#ifndef GENERATE_FAMILIES_H
#define GENERATE_FAMILIES_H

#include "operation.h"
#include "vectors/generate.h"

#define GEN_MOST_SHARED_FAMILIES 26

typedef struct gen_family_list {
    qx_op op;
    const gen_operation *operation;
    size_t count;
    gen_family *families; // the shared ones first
} gen_family_list;

gen_family_list gen_families_of(qx_op op, const gen_operation *operation, arena *memory);

// Lists the families that an operation with `describe` has by its traits, and returns how many.
size_t gen_edge_families(qx_op op, const gen_operation *operation, gen_family *families);

// A case for each fault that the operation has by its traits or of its own.
gen_family gen_refusal_family(qx_op op, const gen_operation *operation);

// Lists the families that change one operand of a sound call, and returns how many.
size_t gen_neighbour_families(qx_op op, gen_family *families);

// Lists those of a layer with `describe` in litert-ref, and returns how many.
size_t gen_litert_families(qx_op op, gen_family *families);

// The usual pools in each of the operation's types but i8.
gen_family gen_pooled_types_family(qx_op op);

// Hands `sink` the cases of one family that the request selects. False if the sink stopped it.
bool gen_family_cases(const gen_family_list *list, size_t index, const gen_request *request,
                      case_sink sink, void *user);

typedef struct gen_place {
    qx_op op;
    size_t index; // in the operation's list
} gen_place;

// Every family of `lists`, which has a list for each operation, in the order of the suites.
gen_place *gen_order(const gen_family_list *lists, size_t *count, arena *memory);

#endif
