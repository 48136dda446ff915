// Cases for the arithmetic of a profile file. They aim at where it parts from its neighbours: the
// arithmetics that differ from it in one setting.
#ifndef GENERATE_OWN_EDGES_H
#define GENERATE_OWN_EDGES_H

#include "families.h"
#include "ref/own_steps.h"

#define GEN_MOST_NEIGHBOURS 96

typedef struct gen_neighbours {
    ref_arithmetic own;
    size_t count;
    ref_arithmetic each[GEN_MOST_NEIGHBOURS]; // the first is the parent's
} gen_neighbours;

gen_neighbours gen_neighbours_of(const ref_arithmetic *own, qx_op op, qx_profile label,
                                 ref_width width);

// Whether the two give other outputs for a call that has an answer.
bool gen_parts(const qx_call *call, const ref_arithmetic *one, const ref_arithmetic *other);

// Builds a call with no profile file in use, so that an id means one call under every file.
void gen_build_as_stock(gen_builder *b, void (*build)(gen_builder *b));

// The family's name in ids: "own-" and the arithmetic's digest.
const char *gen_own_family(const ref_arithmetic *own, arena *memory);

// Hands `sink` the operation's further cases under the profile in use. False if the sink stopped
// it.
bool gen_own_cases(const gen_family_list *list, const gen_request *request, case_sink sink,
                   void *user);

// Moves the data of a filled call toward partings. Constants stay if `keeps_constants`.
void gen_aim_data(gen_builder *b, const gen_neighbours *near, bool keeps_constants);

// A multiplier about as large as `real`, on or beside a value at which its rounding decides.
double gen_multiplier_at_edge(gen_random *random, const ref_arithmetic *own, double real);

// Builds a weighted layer; false if it has no types of that width.
bool gen_build_own_weighted(gen_builder *b, const gen_neighbours *near, ref_width width);

// Steers each channel's bias to a parting from one of the neighbours, or else to a step of its own.
void gen_steer_own_bias(gen_builder *b, const gen_neighbours *near);

#endif
