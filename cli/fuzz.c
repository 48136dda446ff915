// qx fuzz: puts fresh cases to a port for a while.
#include "sweep/fuzz.h"

#include <math.h>

#include "base/output_file.h"
#include "candidates.h"
#include "vectors/jsonl.h"

#define DEFAULT_SECONDS 10
#define DEFAULT_FILE "fuzz-failures.jsonl"
#define DEFAULT_SHOWN 3

static void write_saved(FILE *stream, const fuzzer *done)
{
    for (size_t i = 0; i < done->saved_count; i++) {
        jsonl_write_case(stream, &done->saved[i]->vector);
    }
    if (done->saved_count == 0) {
        output_discard();
    } else {
        commit_outputs();
    }
}

static int run_fuzz(const arguments *given)
{
    fuzzer *work = arena_take(given->memory, 1, sizeof *work);
    work->request = argument_suite(given);
    work->seconds = argument_seconds(given, "--seconds",
                                     argument_given(given, "--cases") ? INFINITY : DEFAULT_SECONDS);
    work->max_cases = (size_t)argument_integer(given, "--cases", 1, INT64_MAX, INT64_MAX);
    work->strict = argument_given(given, "--strict");
    work->file = argument_text(given, "--output");
    const size_t shown = (size_t)argument_integer(given, "--show", 0, INT32_MAX, DEFAULT_SHOWN);
    work->tested = open_one_candidate(given);
    problem trouble;
    // The default file may be the only record of an earlier run's failures.
    FILE *stream = work->file != NULL ? output_open(work->file, &trouble)
                                      : output_open_numbered(DEFAULT_FILE, &work->file, &trouble);
    if (stream == NULL) {
        fail("--output: %s", trouble.text);
    }
    progress meter = progress_on(stderr);
    progress silent = {0};
    terminal_report report =
        terminal_report_to(output_is_stdout(work->file) ? stderr : stdout, shown, "", &silent);
    report.lists_mismatches = argument_given(given, "--show");
    work->meter = &meter;
    work->report = &report;

    fuzz(work);
    write_saved(stream, work);
    fuzz_report(work);
    const bool succeeded = session_succeeded(&work->run);
    fuzz_close(work);
    return succeeded ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    CANDIDATE_OPTIONS,
    {"--seconds", "N", "how long to go on (default 10, unless --cases is given)", 0, false},
    {"--cases", "N", "stop after this many cases", 0, false},
    {"--seed", "N", "the first seed (default 1)", 0, false},
    {"--op", "OP", "only this operation", 0, true},
    {"--profile", "NAME", "only this profile", 0, true},
    {"--strict", NULL, "hold the port to this project's own rules too", 0, false},
    {"--show", "N", "print the first N saved failures in full", 0, false},
    {"--output", "FILE", "for the failures, if any (default: a new " DEFAULT_FILE ")", 'o', false},
    {0},
};

const command fuzz_command = {
    .name = "fuzz",
    .summary = "Put fresh cases to a port, and save small ones that it fails.",
    .usage = "[options]",
    .example = "qx fuzz --port ./libmine.so --seconds 60 --seed 7",
    .options = options,
    .run = run_fuzz,
};
