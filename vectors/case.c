// Questions about a case.
#include "vectors/case.h"

#include <stdlib.h>
#include <string.h>

#include "ref/ref.h"
#include "vectors/profile_file.h"

// Stored cases hold these words.
#define UNDER_FILE ", under profile file "
#define ARITHMETIC " (arithmetic "

bool case_rests_on_project_rule(const vector_case *vector)
{
    return vector->source != NULL &&
           strncmp(vector->source, CASE_PROJECT_RULE, strlen(CASE_PROJECT_RULE)) == 0;
}

const char *source_of_values(const qx_call *call, const char *rule, arena *memory)
{
    const char *source =
        rule != NULL ? arena_print(memory, CASE_PROJECT_RULE ": %s", rule) : "qexact reference";
    const ref_profile *profile = ref_profile_in_use();
    if (profile == NULL || qx_check_description(call) != QX_OK ||
        !ref_profile_stands_for(profile, call->profile)) {
        return source;
    }
    const ref_arithmetic *own = ref_arithmetic_of(profile, call);
    if (own == NULL) {
        return arena_print(memory, "%s" UNDER_FILE "%s (as its parent)", source, profile->name);
    }
    return arena_print(memory, "%s" UNDER_FILE "%s" ARITHMETIC "%08lx)", source, profile->name,
                       (unsigned long)profile_digest(own));
}

uint32_t case_own_digest(const vector_case *vector)
{
    const char *under = vector->source != NULL ? strstr(vector->source, UNDER_FILE) : NULL;
    const char *digest = under != NULL ? strstr(under, ARITHMETIC) : NULL;
    return digest != NULL ? (uint32_t)strtoul(digest + strlen(ARITHMETIC), NULL, 16) : 0;
}

void attach_params(qx_call *call, arena *memory)
{
    if (!qx_op_is_layer(call->op) || qx_check_description(call) != QX_OK) {
        call->params = NULL;
        return;
    }
    qx_params *params = arena_take(memory, 1, sizeof *params);
    int32_t *lists = arena_take(memory, qx_param_list_words(call), sizeof *lists);
    call->params = ref_derive_params(call, params, lists) ? params : NULL;
}

static vector_case case_under(const ref_profile *profile, const qx_call *call, arena *memory)
{
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        size_t bytes = 0;
        (void)qx_byte_count(outputs[i].type, &outputs[i].shape, &bytes);
        outputs[i].data = arena_take(memory, bytes, 1);
    }
    vector_case vector = {.call = *call};
    vector.call.outputs = outputs;
    ref_run run = {.profile = profile};
    vector.error = ref_compute(&vector.call, &run);
    for (size_t i = 0; vector.error != QX_OK && i < call->output_count; i++) {
        outputs[i].data = NULL;
    }
    vector.source = source_of_values(call, run.rule, memory);
    attach_params(&vector.call, memory);
    return vector;
}

vector_case case_of_call(const qx_call *call, arena *memory)
{
    return case_under(NULL, call, memory);
}

// NULL, or a rule that the case's writer knew of and the reference doesn't name.
static const char *unnamed_rule(const vector_case *stored, arena *memory)
{
    if (!case_rests_on_project_rule(stored) || case_own_digest(stored) != 0) {
        return NULL;
    }
    const vector_case stock = case_under(&ref_stock_profile, &stored->call, memory);
    if (case_rests_on_project_rule(&stock)) {
        return NULL;
    }
    const char *rule = stored->source + strlen(CASE_PROJECT_RULE);
    rule += strspn(rule, ": ");
    return arena_print(memory, "%.*s", (int)strcspn(rule, "["), rule);
}

vector_case case_under_profile_file(const vector_case *stored, arena *memory)
{
    const ref_profile *profile = ref_profile_in_use();
    if (profile == NULL || stored->unknown != NULL || stored->error != QX_OK ||
        qx_check_call(&stored->call) != QX_OK ||
        !ref_profile_stands_for(profile, stored->call.profile)) {
        return *stored;
    }
    const ref_arithmetic *own = ref_arithmetic_of(profile, &stored->call);
    if (case_own_digest(stored) == (own != NULL ? profile_digest(own) : 0)) {
        return *stored;
    }
    vector_case fresh = case_of_call(&stored->call, memory);
    const char *rule = unnamed_rule(stored, memory);
    fresh.source = rule != NULL ? source_of_values(&stored->call, rule, memory) : fresh.source;
    fresh.id = stored->id;
    fresh.why = stored->why;
    fresh.call.params = stored->call.params;
    return fresh;
}

bool case_is_outdated(const vector_case *stored)
{
    if (stored->unknown != NULL || stored->error == QX_OK ||
        (stored->error != QX_ERROR_TYPE && !case_rests_on_project_rule(stored))) {
        return false;
    }
    arena memory = {0};
    const bool defined = case_of_call(&stored->call, &memory).error == QX_OK;
    arena_clear(&memory);
    return defined;
}
