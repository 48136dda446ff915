// Keeps a run's failures, shrinks them, and writes each with its mark.
#include "reports/saved_failures.h"

#include "base/capture.h"
#include "explain/describe.h"
#include "reports/reports.h"
#include "runner/baseline.h"
#include "vectors/jsonl.h"

typedef struct waiting_failure {
    candidate *tested;
    const exhibit *whole;
    const char *id;
    bool renamed;
    const char *mark;
    size_t index;           // of the candidate
    const finding *finding; // NULL, or the class that it is in
    struct waiting_failure *next;
} waiting_failure;

static void write_failure(FILE *stream, const waiting_failure *failure, const result *shown,
                          const char *mark)
{
    arena memory = {0};
    capture words;
    FILE *why = capture_start(&words);
    describe_headline(why, shown);
    if (failure->finding != NULL && failure->finding->studied->condition.count != 0) {
        fputs("; its class fails ", why);
        print_condition(why, &failure->finding->studied->condition);
    }
    if (failure->finding != NULL && failure->finding->studied->step.step != STAGE_UNKNOWN) {
        fprintf(why, "; the fault is in %s", stage_name(failure->finding->studied->step.step));
    }
    vector_case written = *shown->vector;
    const char *source = written.source != NULL ? written.source : "unknown";
    written.id = failure->id;
    written.why = printable_copy(&memory, capture_end(&words, &memory));
    written.source = arena_print(&memory, "%.*s%s", (int)length_before_mark(source), source, mark);
    jsonl_write_case(stream, &written);
    arena_clear(&memory);
}

// Writes the case if it gives a mismatch under its saved id too. The id chooses the buffers'
// alignments, on which a failure may depend.
static bool write_if_it_fails(FILE *stream, const waiting_failure *failure,
                              const vector_case *vector)
{
    arena memory = {0};
    vector_case renamed = *vector;
    renamed.id = failure->id;
    const answer given = failure->tested->ask(failure->tested, &renamed, &memory);
    const result again = {.tested = failure->tested,
                          .vector = &renamed,
                          .given = &given,
                          .judged = judge(&renamed, &given)};
    const bool fails = again.judged.outcome == VERDICT_MISMATCH;
    if (fails) {
        write_failure(stream, failure, &again,
                      baseline_mark_as_saved(failure->mark, &again, &memory));
    }
    arena_clear(&memory);
    return fails;
}

static void write_whole(FILE *stream, const waiting_failure *failure, const result *whole)
{
    if (!failure->renamed || whole->judged.outcome != VERDICT_MISMATCH ||
        !write_if_it_fails(stream, failure, whole->vector)) {
        write_failure(stream, failure, whole, failure->mark);
    }
}

static void see(observer *self, const result *seen)
{
    saved_failures *saved = (saved_failures *)self;
    if (!baseline_takes(seen)) {
        return;
    }
    saved->count++;
    arena *memory = &saved->memory;
    const size_t index = seen->candidate_index;
    waiting_failure *failure = arena_take(memory, 1, sizeof *failure);
    *failure = (waiting_failure){
        .tested = saved->run->candidates[index],
        .id = index == 0 ? arena_print(memory, "%s", seen->vector->id)
                         : arena_print(memory, "%s@%zu", seen->vector->id, index + 1),
        .index = index,
        .renamed = index != 0,
        .mark = baseline_mark(seen, saved->run->candidate_count, memory),
    };
    const size_t bytes = 2 * call_bytes(&seen->vector->call);
    if (seen->judged.differing == 0 || saved->waiting_bytes + bytes > EVIDENCE_MAX_BYTES) {
        write_whole(saved->stream, failure, seen);
        return;
    }
    saved->waiting_bytes += bytes;
    exhibit *whole = exhibit_of(seen->vector, seen->given, memory);
    whole->file = seen->file;
    failure->whole = whole;
    *(saved->last != NULL ? &saved->last->next : &saved->first) = failure;
    saved->last = failure;
}

saved_failures saved_failures_to(FILE *stream, const session *run)
{
    return (saved_failures){.base.see = see, .stream = stream, .run = run};
}

void saved_failures_finish(saved_failures *saved, finding *const *findings, progress *meter)
{
    size_t done = 0;
    for (waiting_failure *each = saved->first; each != NULL; each = each->next) {
        each->finding = finding_with_case(findings[each->index], &each->whole->vector);
        progress_say(meter, "%zu of %zu failures shrunk", done++, saved->count);
        arena memory = {0};
        const exhibit *part = shrink(each->tested, each->whole, &memory);
        if (part == each->whole || !write_if_it_fails(saved->stream, each, &part->vector)) {
            const result whole = exhibit_result(each->tested, each->whole);
            write_whole(saved->stream, each, &whole);
        }
        arena_clear(&memory);
    }
    progress_erase(meter);
    arena_clear(&saved->memory);
    saved->first = saved->last = NULL;
}
