// JSON values as numbers and as a tensor's elements.
#ifndef VECTORS_JSON_DATA_H
#define VECTORS_JSON_DATA_H

#include <jansson.h>

#include "base/arena.h"
#include "base/problem.h"
#include "core/elements.h"
#include "vectors/json_list.h"

// A field of an object; NULL if it is missing or null.
const json_t *json_field(const json_t *object, const char *name);

// Says that `value`, which may be NULL, is not what is `wanted`.
void json_describe_mismatch(const json_t *value, const char *wanted, problem *trouble);

// The same, and is false.
#define JSON_EXPECTED(...) (json_describe_mismatch(__VA_ARGS__), false)

// Puts a place in front of the message, and is false.
#define PROBLEM_AT(...) (problem_locate(__VA_ARGS__), false)

// One element, as qx_store_element takes it. An integer outside its type is refused.
bool json_to_element(const json_t *value, qx_type type, int64_t *element, problem *trouble);

// An integer, limited to the ends of int32.
bool json_to_saturated(const json_t *value, int32_t *number, problem *trouble);

// Fills tensor->data from the list called `name`, for the tensor's type and shape. Unless `any_nan`
// is NULL, it gets NULL or a flag for each element, set where that is spelled "nan".
bool json_to_data(const json_t *list, const char *name, qx_tensor *tensor, const bool **any_nan,
                  arena *memory, problem *trouble);

#endif
