// The JUnit XML report: a suite for each port, and a test for each case.
#include "conformance/reports.h"

// For text that printable_copy has been over.
static void print_escaped(FILE *stream, const char *text)
{
    for (; *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL) {
            fprintf(stream, "&#%d;", *text);
        } else {
            fputc(*text, stream);
        }
    }
}

static void write_test(FILE *stream, const char *port, const logged_result *entry)
{
    fputs("    <testcase classname=\"", stream);
    print_escaped(stream, port);
    fprintf(stream, ".%s\" name=\"", entry->op != NULL ? entry->op : "unknown");
    print_escaped(stream, entry->id);
    if (entry->counted == STANDING_PASSED) {
        fputs("\"/>\n", stream);
        return;
    }
    if (entry->counted == STANDING_FAILED) {
        fprintf(stream, "\"><failure type=\"%s\" message=\"", verdict_name(entry->outcome));
        print_escaped(stream, entry->headline);
        fputs("\">", stream);
        print_escaped(stream, entry->details);
        fputs("</failure></testcase>\n", stream);
        return;
    }
    fprintf(stream, "\"><skipped message=\"%s",
            entry->counted == STANDING_EXCUSED ? "project rule: " : "");
    print_escaped(stream, entry->headline);
    fputs("\"/></testcase>\n", stream);
}

static void write_suite(FILE *stream, const result_log *log, const session *run, size_t index)
{
    const char *port = printable_copy(log->memory, run->candidates[index]->name);
    const tally *counts = &run->scores[index].all;
    // A CI that reads only this file must see an empty run fail too.
    const bool idle = tally_compared_nothing(counts);
    fputs("  <testsuite name=\"", stream);
    print_escaped(stream, port);
    fprintf(stream, "\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
            tally_size(counts) + idle, counts->standings[STANDING_FAILED] + idle,
            tally_skipped(counts));
    for (const logged_result *each = log->first; each != NULL; each = each->next) {
        if (each->candidate_index == index) {
            write_test(stream, port, each);
        }
    }
    if (idle) {
        write_test(stream, port,
                   &(logged_result){.id = "compares something",
                                    .op = "run",
                                    .outcome = VERDICT_UNSUPPORTED,
                                    .counted = STANDING_FAILED,
                                    .headline = "nothing was compared",
                                    .details = ""});
    }
    fputs("  </testsuite>\n", stream);
}

void write_junit_report(FILE *stream, const result_log *log, const session *run)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"qx verify\">\n", stream);
    for (size_t i = 0; i < run->candidate_count; i++) {
        write_suite(stream, log, run, i);
    }
    fputs("</testsuites>\n", stream);
}
