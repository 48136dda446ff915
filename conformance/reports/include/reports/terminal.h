// The report that people read: the first failures as they come, then the score.
#ifndef REPORTS_TERMINAL_H
#define REPORTS_TERMINAL_H

#include <stdio.h>

#include "base/progress.h"
#include "explain/diagnosis.h"
#include "runner/session.h"

#define TERMINAL_SKIP_REASONS 8

typedef struct terminal_report {
    observer base;
    FILE *stream;
    size_t failures_to_show;
    bool lists_mismatches; // as they come, even those that an explanation will cover
    bool defers_crashes;   // to the findings
    const candidate *last_to_answer;
    const char *suite_options; // what replays a generated case besides its id, such as " --seed 7"
    progress *meter;
    size_t results_seen;
    size_t failures_seen;
    size_t failures_listed;
    struct {
        char text[120];
        size_t count;
    } skip_reasons[TERMINAL_SKIP_REASONS];
} terminal_report;

terminal_report terminal_report_to(FILE *stream, size_t failures_to_show, const char *suite_options,
                                   progress *meter);

// `dropped` answers didn't enter the findings.
void terminal_report_explain(const terminal_report *report, candidate *tested,
                             const finding *findings, size_t dropped);

// Ends with the line "N passed, N failed, N skipped".
void terminal_report_finish(const terminal_report *report, const session *run);

// The line "N passed, N failed, N skipped", with ", N known to fail" if there are any.
void print_counts(FILE *stream, const tally *counts);

// What the table of operation against profile holds. An operation that the port lacks in every
// profile gets no row, unless that fails it: a port has most often few.
typedef struct matrix_outline {
    bool rows[QX_OP_COUNT];
    bool lacking[QX_OP_COUNT]; // in some profile
    bool columns[QX_PROFILE_COUNT];
    bool any_row;
} matrix_outline;

matrix_outline outline_of(const score *kept);

// The lines under that table: the verdicts, and the cases on this project's rules.
void print_score_notes(FILE *stream, const score *kept);

// A line that says why the run fails; nothing if `shortfall` is NULL.
void print_shortfall(FILE *stream, const char *indent, const char *shortfall);

// A candidate's counts and shortfall; `in_full` adds the table of operation against profile.
void print_score(FILE *stream, const session *run, size_t candidate_index, bool in_full);

#endif
