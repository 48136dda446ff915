// Finding the keys of a case or a reply that are misspelled or in the wrong place.
#ifndef VECTORS_JSON_KEYS_H
#define VECTORS_JSON_KEYS_H

#include <jansson.h>

#include "base/problem.h"

// Starts as {0}.
typedef struct key_faults {
    problem listed; // each key with what to write, once
    size_t count;
    bool full;   // there are more than the message has room for
    size_t line; // if not 0, it goes in front of the next fault
} key_faults;

// Adds those of a case, and of its attributes, params and tensors.
void json_find_key_faults(const json_t *object, key_faults *faults);

// False if a reply or its outputs have any.
bool json_check_reply_keys(const json_t *object, problem *trouble);

// Whether an object has an id and an answer, however they are spelled.
bool json_resembles_reply(const json_t *object);

#endif
