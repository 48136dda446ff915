// A case: a call with the answer that is expected of it.
#ifndef VECTORS_CASE_H
#define VECTORS_CASE_H

#include "base/arena.h"
#include "core/operations.h"

#define CASE_PROJECT_RULE "project rule"

// It owns nothing: whoever hands one over keeps what it points to alive until the next.
typedef struct vector_case {
    const char *id;
    const char *why;    // may be NULL
    const char *source; // may be NULL
    // The outputs' data holds the expected values, or is NULL where the call must be refused.
    qx_call call;
    qx_status error;            // QX_OK, or the refusal that is expected
    const bool *const *any_nan; // NULL, or case_any_nan of each output
    // NULL, or what this version doesn't know, such as "operation lstm". Then only the texts above
    // are filled.
    const char *unknown;
    bool outdated; // it is `unknown` only for expecting the refusal of what is now defined
} vector_case;

// NULL, or a flag for each element of the output: any NaN is right there.
static inline const bool *case_any_nan(const vector_case *vector, size_t output)
{
    return vector->any_nan != NULL ? vector->any_nan[output] : NULL;
}

// Takes one case; false stops whoever is producing them.
typedef bool (*case_sink)(void *user, const vector_case *next);

// Whether the expected answer rests on a rule of this project and not on a runtime.
bool case_rests_on_project_rule(const vector_case *vector);

// Whether a stored case expects a refusal that the reference no longer makes. That is one which an
// earlier reference gave, or one of a type: any other is more likely a slip in the file.
bool case_is_outdated(const vector_case *stored);

// The source of values that the reference gave for the call. `rule` is NULL, or the project's rule
// on which they rest. It names the profile file in use, if that stands for the call's profile.
const char *source_of_values(const qx_call *call, const char *rule, arena *memory);

// The digest of the profile file's arithmetic that the source names; 0 if it names none.
uint32_t case_own_digest(const vector_case *vector);

// A stored case with the values of the profile file in use, where that changes them.
vector_case case_under_profile_file(const vector_case *stored, arena *memory);

// Sets call->params from the reference: NULL if the call has none, or must be refused.
void attach_params(qx_call *call, arena *memory);

// The call with its params, and the reference's outputs or refusal; `source` is set, and the other
// texts are NULL. Whatever data the call's outputs have is left alone.
vector_case case_of_call(const qx_call *call, arena *memory);

#endif
