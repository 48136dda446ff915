// Decides which cases are still put to a candidate that has stopped answering.
#include "transports/backoff.h"

#include <string.h>

// Three timeouts in a row use up the patience, or eight failures that come at once.
#define PATIENCE 8
#define TIMEOUT_COST 3

#define ALWAYS_TRIED 4 // of groups, and of operations
#define TIMEOUTS_WITH_SLOW_START 2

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

// Where failing is quick, every operation gets a try. All else gets its tries at growing distances,
// so that the time lost hardly grows with the suite.
static bool deserves_try(backoff *record, const vector_case *vector)
{
    const qx_op op = vector->call.op;
    const bool slow = record->timeouts != 0;
    if (record->op_standing[op] == OP_UNSEEN) {
        record->ops++;
        const bool tried = !slow || record->ops <= ALWAYS_TRIED || is_power_of(3, record->ops);
        record->op_standing[op] = tried ? OP_ON_TRIAL : OP_RARELY_TRIED;
    }
    if (record->op_standing[op] == OP_ON_TRIAL ||
        (record->declined && !record->profile_failed[vector->call.profile])) {
        return true;
    }
    const uint32_t group = group_of(vector);
    const bool new_group = group != record->last_group;
    record->last_group = group;
    record->groups += new_group;
    record->cases++;
    return is_power_of(slow ? 16 : 4, record->cases) ||
           (new_group &&
            (record->groups <= ALWAYS_TRIED || is_power_of(slow ? 4 : 2, record->groups)));
}

bool backoff_admits(backoff *record, const vector_case *vector, answer *instead, arena *memory)
{
    const bool excusable = !record->beyond_project_rules;
    if (record->cost < PATIENCE || (excusable && !case_rests_on_project_rule(vector)) ||
        deserves_try(record, vector)) {
        return true;
    }
    *instead = (answer){
        .transport_status = excusable ? record->last_verdict : VERDICT_HARNESS_ERROR,
        .untried = true,
        .detail = arena_print(memory, "skipped after %zu cases in a row without an answer (%s)",
                              record->failures, record->last_failure),
    };
    return false;
}

bool backoff_expects_hang(const backoff *record)
{
    return record->timeouts >= TIMEOUTS_WITH_SLOW_START && record->beyond_project_rules;
}

// A port that hangs on all that it supports still declines the rest, which proves nothing.
void backoff_note_answer(backoff *record, const answer *given)
{
    if (given->found.status == QX_UNSUPPORTED) {
        record->declined = record->failures != 0;
    } else if (given->transport_status != VERDICT_TOO_LARGE) {
        *record = (backoff){0};
    }
}

void backoff_note_failure(backoff *record, const vector_case *vector, const answer *given,
                          bool timed_out)
{
    record->failures++;
    record->timeouts += timed_out;
    record->cost += timed_out ? TIMEOUT_COST : 1;
    record->last_group = group_of(vector);
    record->op_standing[vector->call.op] = OP_RARELY_TRIED;
    record->profile_failed[vector->call.profile] = true;
    record->beyond_project_rules |= !case_rests_on_project_rule(vector);
    // It may have answered and then broken down; an untried case has no outputs to judge.
    record->last_verdict =
        given->transport_status != VERDICT_PASS ? given->transport_status : VERDICT_HARNESS_ERROR;
    snprintf(record->last_failure, sizeof record->last_failure, "%s",
             given->detail != NULL ? given->detail : verdict_name(given->transport_status));
}
