// The report that people read.
#include "reports/terminal.h"

#include "explain/describe.h"
#include "runner/baseline.h"

// Findings that get a failing case shown, besides those that experiments have studied.
#define EXAMPLES 3

static void print_replay(const terminal_report *report, const result *failed)
{
    fputs("  Replay: ", report->stream);
    describe_replay(report->stream, failed, report->suite_options);
    fputc('\n', report->stream);
}

static void print_headline(FILE *stream, const result *failed)
{
    fputs("FAIL ", stream);
    print_as_text(stream, failed->vector->id);
    fputs(" on port ", stream);
    print_as_text(stream, failed->tested->name);
    fputs(": ", stream);
    describe_headline(stream, failed);
    fputc('\n', stream);
}

static void print_failure(const terminal_report *report, const result *failed)
{
    print_headline(report->stream, failed);
    describe_details(report->stream, failed);
    print_replay(report, failed);
    fputc('\n', report->stream);
}

static void print_example(const terminal_report *report, const candidate *tested,
                          const finding *found)
{
    FILE *stream = report->stream;
    const exhibit *example = found->example;
    const result whole = exhibit_result(tested, example);
    if (found->shrunk == NULL || (found->shrunk == example && found->studied == NULL) ||
        found->shrunk->vector.error != QX_OK) {
        print_failure(report, &whole);
        return;
    }
    if (!example->is_experiment) {
        print_headline(stream, &whole);
        describe_elements(stream, &whole, 1, false);
    }
    const result part = exhibit_result(tested, found->shrunk);
    fputs("  ", stream);
    describe_shrunk(stream, &part);
    fputc('\n', stream);
    describe_elements(stream, &part, 1, true);
    print_twin(stream, found);
    if (!example->is_experiment) {
        describe_context(stream, &whole);
        print_replay(report, &whole);
    }
    fputc('\n', stream);
}

// The first finding's example comes right after it, so that one screen is enough to act on.
void terminal_report_explain(const terminal_report *report, candidate *tested,
                             const finding *findings, size_t dropped)
{
    FILE *stream = report->stream;
    progress_erase(report->meter);
    size_t examples = 0;
    for (const finding *each = findings; each != NULL; each = each->next) {
        print_finding(stream, each, findings);
        fputc('\n', stream);
        if (each->studied != NULL ||
            (examples < EXAMPLES && (each == findings || !finding_is_told(each, findings)))) {
            print_example(report, tested, each);
            examples++;
        }
    }
    if (findings != NULL && dropped != 0) {
        fprintf(stream, "That leaves out %zu answers, for which there was no room.\n\n", dropped);
    }
}

static void note_skip_reason(terminal_report *report, const char *reason)
{
    for (size_t i = 0; i < TERMINAL_SKIP_REASONS; i++) {
        char *text = report->skip_reasons[i].text;
        const size_t size = sizeof report->skip_reasons[i].text;
        if (report->skip_reasons[i].count == 0) {
            snprintf(text, size, "%s", reason);
        }
        if (strncmp(text, reason, size - 1) == 0) {
            report->skip_reasons[i].count++;
            return;
        }
    }
}

static void see(observer *self, const result *seen)
{
    terminal_report *report = (terminal_report *)self;
    const verdict outcome = seen->judged.outcome;
    // A crash waits for its finding, if it is going to get one.
    const bool studied = outcome == VERDICT_CRASH && report->defers_crashes &&
                         report->last_to_answer == seen->tested &&
                         strcmp(seen->tested->option, "--recorded") != 0;
    const bool explained_later =
        !report->lists_mismatches &&
        (outcome == VERDICT_MISSING ||
         (!seen->tested->built_in && (outcome == VERDICT_MISMATCH || studied)));
    report->last_to_answer = outcome == VERDICT_PASS ? seen->tested : report->last_to_answer;
    report->failures_seen += seen->counted == STANDING_FAILED;
    if (seen->counted == STANDING_FAILED && !explained_later &&
        report->failures_listed++ < report->failures_to_show) {
        progress_erase(report->meter);
        print_failure(report, seen);
        fflush(report->stream);
    }
    progress_say(report->meter, "%zu checked, %zu failed: %s", ++report->results_seen,
                 report->failures_seen,
                 seen->vector->unknown == NULL ? qx_op_name(seen->vector->call.op) : "");
    if (seen->counted == STANDING_SKIPPED && seen->judged.outcome == VERDICT_UNSUPPORTED &&
        seen->given->detail != NULL) {
        note_skip_reason(report, seen->given->detail);
    }
}

terminal_report terminal_report_to(FILE *stream, size_t failures_to_show, const char *suite_options,
                                   progress *meter)
{
    return (terminal_report){
        .base.see = see,
        .stream = stream,
        .failures_to_show = failures_to_show,
        .suite_options = suite_options,
        .meter = meter,
    };
}

void terminal_report_finish(const terminal_report *report, const session *run)
{
    FILE *stream = report->stream;
    progress_erase(report->meter);
    if (report->failures_listed > report->failures_to_show) {
        fprintf(stream, "%zu more failures; --show N prints more.\n\n",
                report->failures_listed - report->failures_to_show);
    }
    for (size_t i = 0; i < TERMINAL_SKIP_REASONS && report->skip_reasons[i].count != 0; i++) {
        fprintf(stream, "Skipped %zu as unsupported: ", report->skip_reasons[i].count);
        print_as_text(stream, report->skip_reasons[i].text);
        fputc('\n', stream);
    }
    if (baseline_not_run(run->known) != 0) {
        fprintf(stream, "Known failures that were not run: %zu of %zu\n",
                baseline_not_run(run->known), run->known->count);
    }
    for (size_t i = 0; i < run->candidate_count; i++) {
        // Built-in ports that all pass would repeat one table.
        const score *kept = &run->scores[i];
        const bool repeats =
            i != 0 && memcmp(kept, kept - 1, sizeof *kept) == 0 && run->candidates[i]->built_in;
        print_score(stream, run, i, !repeats);
    }
    const tally total = session_total(run);
    print_counts(stream, &total);
}
