// Puts one call together and has the reference answer it.
#ifndef GENERATE_BUILDER_H
#define GENERATE_BUILDER_H

#include "base/arena.h"
#include "core/elements.h"
#include "core/names.h"
#include "random.h"
#include "vectors/case.h"

// It points into itself, so it is never copied.
typedef struct gen_builder {
    arena memory; // the case's data and texts
    gen_random random;
    size_t number;       // of the case in its family, from 0
    size_t combinations; // of the turns taken so far
    const struct gen_operation *operation;
    const qx_call *given; // the user's, which the case is to be like; otherwise NULL
    const char *why;
    const char *rule; // of this project, if the case rests on one that the reference doesn't name
    qx_call call;
    qx_attrs attrs;
    // These come last, and are unset beyond the call's counts.
    qx_tensor inputs[QX_MAX_INPUTS];
    qx_tensor outputs[QX_MAX_OUTPUTS];
} gen_builder;

// Starts a call with no tensors. The caller clears b->memory when done with the case.
void gen_begin(gen_builder *b, qx_op op, qx_profile profile, gen_random random, size_t number);

// One of `count` choices, decided by the case's number. Successive cases go through every
// combination of their turns, and each turn changes from the first case to the second.
size_t gen_turn(gen_builder *b, size_t count);
#define GEN_TURN_OF(b, array) ((array)[gen_turn(b, QX_COUNT_OF(array))])

// Whether the case is among the last `count` of a round. A family with a second kind of case has
// one round in the standard suite, and more in the full one.
static inline bool gen_ends_round(const gen_builder *b, size_t round, size_t count)
{
    return b->number % round >= round - count;
}

// The types of a set that isn't empty, in turn, i8 first.
qx_type gen_type_turn(gen_builder *b, qx_types types);
size_t gen_count_types(qx_types types);

// A description with no quantization, and one of rank 1.
qx_tensor gen_plain(qx_type type, qx_shape shape);
qx_tensor gen_list(qx_type type, size_t length);

// Each adds a tensor to the call, with zeroed data wherever the operation reads or writes it.
qx_tensor *gen_input(gen_builder *b, qx_tensor description);
qx_tensor *gen_output(gen_builder *b, qx_tensor description);

// The case, with the reference's outputs or refusal. It lives as long as the builder's memory.
vector_case gen_finish(gen_builder *b, const char *id);

// Whether the reference answers the call as it stands without resting on a rule of this project.
bool gen_is_runtime_behaviour(const gen_builder *b);

#endif
