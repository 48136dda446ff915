// Keeps the words of each result for the reports.
#include "base/capture.h"
#include "explain/describe.h"
#include "reports/reports.h"

const char *printable_copy(arena *memory, const char *text)
{
    size_t size = 1;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const size_t length = printable_length(at);
        size += length != 0 ? length : 4;
        at += length != 0 ? length : 1;
    }
    char *copy = arena_take(memory, size, 1);
    char *end = copy;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const size_t length = printable_length(at);
        if (length == 0) {
            end += snprintf(end, 5, "\\x%02x", *at++);
        } else {
            memcpy(end, at, length);
            end += length;
            at += length;
        }
    }
    return copy;
}

static const char *words_of(arena *memory, void (*describe)(FILE *, const result *),
                            const result *seen)
{
    arena scratch = {0};
    capture words;
    describe(capture_start(&words), seen);
    const char *kept = printable_copy(memory, capture_end(&words, &scratch));
    arena_clear(&scratch);
    return kept;
}

static void see(observer *self, const result *seen)
{
    result_log *log = (result_log *)self;
    const vector_case *vector = seen->vector;
    logged_result *entry = arena_take(log->memory, 1, sizeof *entry);
    *entry = (logged_result){
        .candidate_index = seen->candidate_index,
        .id = printable_copy(log->memory, vector->id),
        .outcome = seen->judged.outcome,
        .counted = seen->counted,
        .project_rule = case_rests_on_project_rule(vector),
    };
    if (vector->unknown == NULL) {
        entry->op = qx_op_name(vector->call.op);
        entry->profile = qx_profile_name(vector->call.profile);
    }
    if (seen->counted != STANDING_PASSED) {
        entry->headline = words_of(log->memory, describe_headline, seen);
    }
    if (seen->counted == STANDING_FAILED) {
        entry->details = words_of(log->memory, describe_details, seen);
    }
    *(log->last != NULL ? &log->last->next : &log->first) = entry;
    log->last = entry;
}

result_log result_log_in(arena *memory)
{
    return (result_log){.base.see = see, .memory = memory};
}
