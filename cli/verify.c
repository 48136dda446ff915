// qx verify: puts vectors to ports.
#include "base/capture.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "candidates.h"
#include "cases.h"
#include "explain/describe.h"
#include "reports/page_parts.h"
#include "reports/reports.h"
#include "reports/saved_failures.h"
#include "reports/terminal.h"
#include "reports/verify_page.h"
#include "runner/baseline.h"
#include "runner/case_folder.h"

#define DEFAULT_SHOWN 3

enum {
    JSON,
    JUNIT,
    HTML,
    FAILURES,
    REPORT_COUNT
};

static const char *const report_options[REPORT_COUNT] = {"--json", "--junit", "--html",
                                                         "--save-failures"};

static const char *model_options_of(const arguments *given)
{
    static const char *const names[] = {"--model",   "--input", "--input-type",
                                        "--profile", "--suite", "--seed"};
    capture words;
    FILE *stream = capture_start(&words);
    for (size_t i = 0; i < given->setting_count; i++) {
        const char *name = given->settings[i].option->name;
        if (qx_value_named(&(qx_names){names, QX_COUNT_OF(names)}, name) >= 0) {
            fprintf(stream, " %s ", name);
            print_shell_word(stream, given->settings[i].value);
        }
    }
    return capture_end(&words, given->memory);
}

// What a replay needs to generate the same case.
static const char *suite_options_of(const arguments *given, const gen_request *request)
{
    if (argument_given(given, "--model")) {
        return model_options_of(given);
    }
    const char *suite = request->suite == GEN_FULL ? " --suite full" : "";
    if (request->seed == GEN_DEFAULT_SEED) {
        return suite;
    }
    return arena_print(given->memory, "%s --seed %llu", suite, (unsigned long long)request->seed);
}

// Opened before the run, so that a path that can't be written costs no time.
static void open_reports(const arguments *given, FILE *streams[], FILE **for_people)
{
    for (size_t i = 0; i < REPORT_COUNT; i++) {
        const char *path = argument_text(given, report_options[i]);
        if (path == NULL) {
            continue;
        }
        streams[i] = open_output(report_options[i], path);
        *for_people = output_is_stdout(path) ? stderr : *for_people;
    }
}

static void write_reports(FILE *const streams[], const result_log *log, const verify_page *page,
                          const session *run, const investigation *inquiry)
{
    if (streams[JSON] != NULL) {
        write_json_report(streams[JSON], log, run);
    }
    if (streams[JUNIT] != NULL) {
        write_junit_report(streams[JUNIT], log, run);
    }
    if (streams[HTML] != NULL) {
        write_verify_page(streams[HTML], page, run, inquiry);
    }
    commit_outputs();
}

// An exported folder knows its cases, so they serve unless others are named.
static case_source cases_to_verify(const arguments *given)
{
    case_source source = case_source_of(given, GEN_STANDARD);
    // Each release chooses its own smoke cases from the standard ones, and no record may go
    // unjudged.
    if (argument_given(given, "--partial") && !argument_given(given, "--require") &&
        source.model == NULL && source.request.suite == GEN_SMOKE) {
        source.request.suite = GEN_STANDARD;
    }
    if (source.file_count != 0 || source.model != NULL || argument_given(given, "--suite") ||
        argument_given(given, "--seed")) {
        return source;
    }
    const char **files = arena_take(given->memory, given->setting_count, sizeof *files);
    for (size_t i = 0; argument_nth(given, "--recorded", i) != NULL; i++) {
        files[source.file_count] =
            cases_of_folder(argument_nth(given, "--recorded", i), given->memory);
        source.file_count += files[source.file_count] != NULL;
    }
    source.files = files;
    return source;
}

static int verify(const arguments *given)
{
    require_with(given, "--partial", "--recorded");
    const case_source source = cases_to_verify(given);
    const size_t shown = (size_t)argument_integer(given, "--show", 0, INT32_MAX, DEFAULT_SHOWN);
    const size_t questions = argument_given(given, "--questions")
                                 ? (size_t)argument_integer(given, "--questions", 0, 1000000, 0)
                                 : DEFAULT_QUESTIONS;
    start_threads(given);
    const candidate_list tested = open_candidates(given);
    FILE *streams[REPORT_COUNT] = {0};
    FILE *for_people = stdout;
    open_reports(given, streams, &for_people);

    progress meter = progress_on(stderr);
    terminal_report report =
        terminal_report_to(for_people, shown, suite_options_of(given, &source.request), &meter);
    result_log log = result_log_in(given->memory);
    investigation inquiry = investigation_of(tested.count, given->memory);
    verify_page page = verify_page_for(tested.count, report.suite_options, given->memory);
    report.lists_mismatches = argument_given(given, "--show");
    report.defers_crashes = !report.lists_mismatches && questions != 0;
    report.base.next = &inquiry.base;
    page.base.next = streams[JSON] != NULL || streams[JUNIT] != NULL ? &log.base : NULL;
    inquiry.base.next = streams[HTML] != NULL ? &page.base : page.base.next;
    session run = {
        .candidates = tested.each,
        .scores = arena_take(given->memory, tested.count, sizeof(score)),
        .candidate_count = tested.count,
        .strict = argument_given(given, "--strict"),
        .require = argument_given(given, "--require"),
        .partial = argument_given(given, "--partial"),
        .either_release = source.either_release,
        .thorough = streams[FAILURES] != NULL,
        .demands = demands_of(&source.chosen, tested.count, given->memory),
        .observers = &report.base,
    };
    baseline known;
    if (argument_given(given, "--known")) {
        problem trouble;
        or_fail(
            baseline_read(argument_text(given, "--known"), &run, &known, given->memory, &trouble),
            &trouble);
        run.known = &known;
    }
    saved_failures saved = saved_failures_to(streams[FAILURES], &run);
    saved.base.next = run.observers;
    run.observers = streams[FAILURES] != NULL ? &saved.base : run.observers;
    read_cases(&source, session_take, &run, &run.file);
    inquiry.types = source.chosen.types;
    investigation_conclude(&inquiry, tested.each, questions, &meter);
    saved_failures_finish(&saved, inquiry.findings, &meter);
    for (size_t i = 0; i < tested.count; i++) {
        terminal_report_explain(&report, tested.each[i], inquiry.findings[i],
                                inquiry.kept[i].dropped);
    }
    terminal_report_finish(&report, &run);
    log.findings = inquiry.findings;
    write_reports(streams, &log, &page, &run, &inquiry);
    investigation_close(&inquiry);
    return session_succeeded(&run) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    CANDIDATE_OPTIONS,
    {"--recorded", "PATH", "outputs recorded elsewhere: a file, or a folder of qx export", 0, true},
    {"--partial", NULL, "skip the cases that the recording lacks, which otherwise fail", 0, false},
    CASE_OPTIONS,
    THREADS_OPTION,
    {"--strict", NULL, "hold the port to this project's own rules too", 0, false},
    {"--require", NULL, "fail every case that the port leaves uncompared", 0, false},
    {"--show", "N", "print the first N failures in full, beside the explanation", 0, false},
    {"--questions", "N",
     "ask at most N more to explain the failures (default: by the line's speed)", 0, false},
    {"--json", "FILE", "write a report as JSON", 0, false},
    {"--junit", "FILE", "write a report as JUnit XML", 0, false},
    {"--html", "FILE", "write a page with the matrix, the explanations and heat maps", 0, false},
    {"--save-failures", "FILE", "write the failing cases, shrunk, as a vector file", 0, false},
    {"--known", "FILE", "expect just the failures that --save-failures wrote", 0, false},
    {0},
};

const command verify_command = {
    .name = "verify",
    .summary = "Check ports against vector files, or against the standard suite.",
    .usage = "[FILE...] [options]",
    .example = "qx verify --port ./libmine.so --op quantize --profile tflm",
    .options = options,
    .max_operands = SIZE_MAX,
    .run = verify,
};
