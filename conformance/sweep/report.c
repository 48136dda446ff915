// A sweep's results in words, with the explanation of what fails.
#include <inttypes.h>

#include "explain/describe.h"
#include "reports/terminal.h"
#include "sweep/sweep.h"
#include "vectors/generate.h"

#define SHOWN_MISSES 5

static void print_code(FILE *stream, qx_type type, int64_t code)
{
    int64_t element = 0;
    qx_store_element(type, &element, 0, code);
    describe_value(stream, type, &element, 0);
}

static void print_miss(FILE *stream, sweep_block *block, const sweep_miss *miss)
{
    sweep_block_load(block, miss->input, 1);
    const size_t operands = sweep_operand_count(block->call.op);
    for (size_t i = 0; i < operands; i++) {
        fputs(i == 0 ? "  input " : " and ", stream);
        describe_value(stream, block->inputs[i].type, block->inputs[i].data, 0);
    }
    fputs(": want ", stream);
    print_code(stream, block->output.type, miss->want);
    fputs(", got ", stream);
    if (miss->status == QX_OK) {
        print_code(stream, block->output.type, miss->got);
    } else {
        fprintf(stream, "error %s", qx_status_name(miss->status));
    }
    fputc('\n', stream);
}

static void print_steps(FILE *stream, sweep_block *block, const sweep_miss *miss)
{
    sweep_block_load(block, miss->input, 1);
    const ref_trace trace = trace_of(&block->call, 0, 0, false);
    for (size_t i = 0; i < trace.count; i++) {
        fprintf(stream, "%s%s %.17g", i == 0 ? "  The first, in the reference: " : ", ",
                trace.steps[i].name, trace.steps[i].value);
    }
    fputs(trace.count != 0 ? "\n" : "", stream);
}

// A sweep has one scale, which many mistakes treat alike, so the standard suite is heard too.
static void explain(FILE *stream, const sweeper *job, sweep_block *block,
                    const sweep_outcome *found, bool project_rules, arena *memory)
{
    investigation inquiry = investigation_of(1, memory);
    session run = {&job->tested, arena_take(memory, 1, sizeof(score)), 1, project_rules,
                   .observers = &inquiry.base};
    inquiry.includes_built_in = true;
    for (size_t i = 0; i < found->miss_count; i++) {
        const sweep_span *asked = &found->misses[i].block;
        if (i == 0 || asked->first != found->misses[i - 1].block.first) {
            sweep_block_load(block, asked->first, (size_t)asked->count);
            vector_case vector = case_of_call(&block->call, memory);
            vector.id = arena_print(memory, "sweep/%" PRIu64, asked->first);
            session_take(&run, &vector);
        }
    }
    const gen_request request = {GEN_STANDARD, GEN_DEFAULT_SEED, qx_op_set_of(block->call.op),
                                 QX_BIT(block->call.profile)};
    gen_cases(&request, session_take, &run);
    investigation_conclude(&inquiry, &job->tested, DEFAULT_QUESTIONS, NULL);
    if (inquiry.findings[0] == NULL) {
        fputs(
            "  Asked again, the port got these right: it may keep state, or not be thread-safe.\n",
            stream);
    }
    for (const finding *each = inquiry.findings[0]; each != NULL; each = each->next) {
        fputs("With the standard suite, ", stream);
        print_finding(stream, each, inquiry.findings[0]);
    }
    investigation_close(&inquiry);
}

static void print_trouble(FILE *stream, const sweep_outcome *found)
{
    fprintf(stream, "  Cut short by a %s: ", verdict_name(found->transport_status));
    print_as_text(stream, found->detail);
    fputc('\n', stream);
    if (found->log != NULL) {
        fputs("  Its last words: ", stream);
        print_as_text(stream, found->log);
        fputc('\n', stream);
    }
}

static void print_failure(FILE *stream, const sweeper *job, const sweep_outcome *found,
                          bool project_rules, arena *memory)
{
    fprintf(stream, "FAIL %" PRIu64 " of %" PRIu64 " inputs%s\n", found->failed, found->total,
            project_rules ? " on this project's own rules" : "");
    sweep_block *block = sweep_block_new(job->plan.subject, memory);
    for (size_t i = 0; i < found->miss_count && i < SHOWN_MISSES; i++) {
        print_miss(stream, block, &found->misses[i]);
    }
    if (found->miss_count != 0) {
        print_steps(stream, block, found->misses);
    }
    if (found->transport_status != VERDICT_PASS) {
        print_trouble(stream, found);
    } else {
        explain(stream, job, block, found, project_rules, memory);
    }
    fputc('\n', stream);
}

// Returns how many inputs got no answer.
static uint64_t sweep_part(FILE *stream, const sweeper *job, bool project_rules, tally *counts)
{
    arena memory = {0};
    const sweep_outcome found = sweep_run(job, project_rules, &memory);
    const bool binding = !project_rules || job->strict || job->tested->built_in ||
                         found.transport_status == VERDICT_HARNESS_ERROR;
    counts->standings[STANDING_PASSED] += found.passed;
    counts->standings[binding ? STANDING_FAILED : STANDING_EXCUSED] += found.failed;
    const uint64_t unanswered = found.total - found.passed - found.failed;
    counts->standings[STANDING_SKIPPED] += unanswered;
    counts->elements += found.passed + (binding ? found.failed : 0);
    if (binding && found.failed != 0) {
        print_failure(stream, job, &found, project_rules, &memory);
    }
    if (project_rules && found.passed + found.failed != 0) {
        fprintf(stream,
                "Inputs on this project's own rules (NaN, overflow): %" PRIu64 " agree, %" PRIu64
                " don't%s\n",
                found.passed, found.failed,
                !binding && found.failed != 0 ? "; those fail only under --strict" : "");
    }
    if (!binding && found.transport_status != VERDICT_PASS) {
        print_trouble(stream, &found);
    }
    arena_clear(&memory);
    return unanswered;
}

bool sweep_and_report(FILE *stream, const sweeper *job)
{
    const sweep_subject *subject = job->plan.subject;
    fprintf(stream, "Sweeping %s in %s on port ", qx_op_name(subject->op),
            qx_profile_name(subject->profile));
    print_as_text(stream, job->tested->name);
    fputc('\n', stream);
    tally counts = {0};
    const uint64_t unanswered = sweep_part(stream, job, false, &counts);
    sweep_part(stream, job, true, &counts);
    const bool none_failed = counts.standings[STANDING_FAILED] == 0;
    const char *shortfall = tally_shortfall(&counts);
    if (shortfall == NULL && none_failed && unanswered != 0) {
        shortfall =
            "The port declined some inputs, so not every one was compared; --range chooses fewer.";
    }
    print_shortfall(stream, "", shortfall);
    print_counts(stream, &counts);
    return none_failed && shortfall == NULL;
}
