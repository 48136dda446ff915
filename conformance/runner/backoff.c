// Decides which cases are still put to a candidate that has stopped answering.
#include "conformance/backoff.h"

#include <string.h>

// Three timeouts in a row use up the patience, or eight failures that come at once.
#define PATIENCE 8
#define TIMEOUT_COST 3

#define GROUPS_ALWAYS_TRIED 4

// Cases of one profile whose ids agree up to the last slash.
static uint32_t group_of(const vector_case *vector)
{
    const char *slash = strrchr(vector->id, '/');
    return qx_digest(QX_DIGEST_START + vector->call.profile, vector->id,
                     slash != NULL ? (size_t)(slash - vector->id) : 0);
}

static bool is_power_of(size_t base, size_t number)
{
    size_t power = base;
    while (power < number) {
        power *= base;
    }
    return power == number;
}

// Every operation gets a try; groups and single cases get theirs at growing distances.
static bool deserves_try(backoff *record, const vector_case *vector)
{
    const uint32_t group = group_of(vector);
    const bool new_group = group != record->last_group;
    record->last_group = group;
    record->groups += new_group;
    record->cases++;
    return !record->op_failed[vector->call.op] || is_power_of(4, record->cases) ||
           (new_group && (record->groups <= GROUPS_ALWAYS_TRIED || is_power_of(2, record->groups)));
}

bool backoff_admits(backoff *record, const vector_case *vector, answer *instead, arena *memory)
{
    const bool excusable = !record->beyond_project_rules;
    if (record->cost < PATIENCE || (excusable && !case_rests_on_project_rule(vector)) ||
        deserves_try(record, vector)) {
        return true;
    }
    *instead = (answer){
        .trouble = excusable ? record->last_verdict : VERDICT_HARNESS_ERROR,
        .detail = arena_print(memory, "not tried, after %zu cases in a row without an answer (%s)",
                              record->failures, record->last_failure),
    };
    return false;
}

void backoff_note_answer(backoff *record)
{
    *record = (backoff){0};
}

void backoff_note_failure(backoff *record, const vector_case *vector, const answer *given)
{
    record->failures++;
    record->cost += given->trouble == VERDICT_TIMEOUT ? TIMEOUT_COST : 1;
    record->last_group = group_of(vector);
    record->op_failed[vector->call.op] = true;
    record->beyond_project_rules |= !case_rests_on_project_rule(vector);
    record->last_verdict = given->trouble;
    snprintf(record->last_failure, sizeof record->last_failure, "%s",
             given->detail != NULL ? given->detail : verdict_name(given->trouble));
}
