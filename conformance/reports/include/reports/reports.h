// Reports for machines. docs/command-line.md describes the formats.
#ifndef REPORTS_REPORTS_H
#define REPORTS_REPORTS_H

#include <stdio.h>

#include "explain/diagnosis.h"

// What a report keeps of a result: its words, and none of its data.
typedef struct logged_result {
    size_t candidate_index;
    const char *id;
    const char *op; // NULL for a case that this version doesn't know
    const char *profile;
    verdict outcome;
    standing counted;
    bool project_rule;
    const char *headline; // NULL for a pass
    const char *details;  // NULL but for a failure
    struct logged_result *next;
} logged_result;

typedef struct result_log {
    observer base;
    arena *memory;
    logged_result *first;
    logged_result *last;
    finding *const *findings; // for each candidate
} result_log;

result_log result_log_in(arena *memory);

// The caller checks the stream for errors.
void write_json_report(FILE *stream, const result_log *log, const session *run);
void write_junit_report(FILE *stream, const result_log *log, const session *run);

// A copy in which every byte that isn't valid UTF-8, or is a control character other than a line
// feed, is spelled \xNN. JSON, XML and HTML can all carry what remains.
const char *printable_copy(arena *memory, const char *text);

#endif
