// The JUnit XML report: a suite for each port, and a test for each case.
#include "base/capture.h"
#include "base/markup.h"
#include "explain/describe.h"
#include "reports/reports.h"

static void write_test(FILE *stream, const char *port, const logged_result *entry)
{
    markup(stream, "    <testcase classname=\"%s.%s\" name=\"%s\"", port,
           entry->op != NULL ? entry->op : "unknown", entry->id);
    if (entry->counted == STANDING_PASSED) {
        fputs("/>\n", stream);
    } else if (entry->counted == STANDING_FAILED) {
        markup(stream, "><failure type=\"%s\" message=\"%s\">%s</failure></testcase>\n",
               verdict_name(entry->outcome), entry->headline, entry->details);
    } else {
        markup(stream, "><skipped message=\"%s%s\"/></testcase>\n",
               entry->counted == STANDING_EXCUSED ? "project rule: "
               : entry->counted == STANDING_KNOWN ? "known failure: "
                                                  : "",
               entry->headline);
    }
}

static void write_findings(FILE *stream, const finding *findings, arena *memory)
{
    capture words;
    FILE *text = capture_start(&words);
    for (const finding *each = findings; each != NULL; each = each->next) {
        print_finding(text, each, findings);
        if (each->studied != NULL && each->shrunk->vector.error == QX_OK) {
            fputs("  Its simplest failure:", text);
            describe_call(text, &each->shrunk->vector.call);
            fputc('\n', text);
            print_twin(text, each);
        }
    }
    markup(stream, "    <system-out>%s</system-out>\n",
           printable_copy(memory, capture_end(&words, memory)));
}

static void write_suite(FILE *stream, const result_log *log, const session *run, size_t index)
{
    const char *port = run->candidates[index]->name;
    const tally *counts = &run->scores[index].all;
    // A CI that reads only this file must see the run fail too, what a recording lacks, and a stale
    // baseline.
    const char *shortfall = session_shortfall(run, index, log->memory);
    const bool falls_short = shortfall != NULL && (counts->standings[STANDING_FAILED] == 0 ||
                                                   run->scores[index].absent.count != 0 ||
                                                   run->scores[index].gone.count != 0);
    markup(
        stream,
        "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
        port, tally_size(counts) + falls_short, counts->standings[STANDING_FAILED] + falls_short,
        tally_skipped(counts) + counts->standings[STANDING_KNOWN]);
    for (const logged_result *each = log->first; each != NULL; each = each->next) {
        if (each->candidate_index == index) {
            write_test(stream, port, each);
        }
    }
    if (falls_short) {
        write_test(stream, port,
                   &(logged_result){.id = "compares something",
                                    .op = "run",
                                    .outcome = VERDICT_UNSUPPORTED,
                                    .counted = STANDING_FAILED,
                                    .headline = shortfall,
                                    .details = ""});
    }
    if (log->findings != NULL && log->findings[index] != NULL) {
        write_findings(stream, log->findings[index], log->memory);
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
