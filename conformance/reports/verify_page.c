// The page of qx verify: the verdict, and for each port its matrix and what explains its failures.
#include "reports/verify_page.h"
#include "base/capture.h"
#include "base/markup.h"
#include "explain/describe.h"
#include "reports/heat_map.h"
#include "reports/page_parts.h"
#include "reports/terminal.h"

#define SHOWN_ELEMENTS 3

// The first failures of one operation and profile, as markup; NULL where there was none.
typedef struct cell_samples {
    const char *mismatch;
    const char *other; // a crash, say, which no finding covers
} cell_samples;

typedef struct port_samples {
    cell_samples cells[QX_OP_COUNT][QX_PROFILE_COUNT];
    cell_samples unknown; // of cases that this version can't place
    size_t maps;
} port_samples;

typedef struct port_section {
    FILE *stream;
    const verify_page *page;
    size_t index;
    const candidate *tested;
    const score *kept;
    const finding *findings;
} port_section;

static void write_replay(FILE *stream, const verify_page *page, const result *failed)
{
    arena memory = {0};
    capture words;
    describe_replay(capture_start(&words), failed, page->suite_options);
    markup(stream, "<h4>Replay</h4><pre class='replay'>%.4000s</pre>\n",
           capture_end(&words, &memory));
    arena_clear(&memory);
}

static void write_headline(FILE *stream, const result *failed)
{
    markup(stream, "<p><code>%.200s</code>: ", failed->vector->id);
    write_words(stream, describe_headline, failed);
    fputs("</p>\n", stream);
}

static void see(observer *self, const result *seen)
{
    if (seen->counted != STANDING_FAILED) {
        return;
    }
    const verify_page *page = (verify_page *)self;
    port_samples *port = &page->of[seen->candidate_index];
    const qx_call *call = &seen->vector->call;
    cell_samples *cell =
        seen->vector->unknown == NULL ? &port->cells[call->op][call->profile] : &port->unknown;
    const char **sample = seen->judged.outcome == VERDICT_MISMATCH ? &cell->mismatch : &cell->other;
    if (*sample != NULL) {
        return;
    }
    capture part;
    FILE *stream = capture_start(&part);
    write_headline(stream, seen);
    write_elements(stream, seen, SHOWN_ELEMENTS);
    write_trace(stream, seen);
    write_lines(stream, describe_context, seen);
    // The other ports' maps come with their findings.
    if (seen->tested->built_in && seen->judged.differing != 0 && port->maps++ < PAGE_EXAMPLES) {
        write_heat_map(stream, seen);
    }
    write_replay(stream, page, seen);
    *sample = capture_end(&part, page->memory);
}

verify_page verify_page_for(size_t candidates, const char *suite_options, arena *memory)
{
    return (verify_page){.base.see = see,
                         .suite_options = suite_options,
                         .of = arena_take(memory, candidates, sizeof(port_samples)),
                         .memory = memory};
}

// Counted from 1; 0 if none covers that operation in that profile.
static size_t finding_number(const finding *found, qx_op op, qx_profile profile)
{
    for (size_t number = 1; found != NULL; found = found->next, number++) {
        if ((found->profiles_of[op] & QX_BIT(profile)) != 0) {
            return number;
        }
    }
    return 0;
}

static void write_cell(const port_section *port, qx_op op, qx_profile profile)
{
    FILE *stream = port->stream;
    const tally *counts = &port->kept->cells[op][profile];
    const size_t passed = counts->standings[STANDING_PASSED];
    const size_t failed = counts->standings[STANDING_FAILED];
    const size_t skipped = tally_skipped(counts);
    markup(stream, "<td data-profile='%s'", qx_profile_name(profile));
    if (failed != 0) {
        const size_t number = finding_number(port->findings, op, profile);
        markup(stream, " class='bad'><a href='#port-%zu-", port->index);
        if (number != 0) {
            markup(stream, "finding-%zu", number);
        } else {
            markup(stream, "%s-%s", qx_op_name(op), qx_profile_name(profile));
        }
        markup(stream, "'>✗ %zu of %zu</a>", failed, passed + failed);
    } else if (counts->elements != 0) {
        markup(stream, " class='good'>✓ %zu", passed);
    } else if (passed != 0) {
        markup(stream, "><small>%zu without values</small>", passed);
    } else {
        fputc('>', stream);
    }
    if (counts->standings[STANDING_KNOWN] != 0) {
        markup(stream, " <small>%zu known to fail</small>", counts->standings[STANDING_KNOWN]);
    }
    if (skipped != 0) {
        markup(stream, " <small>%zu skipped</small>", skipped);
    }
    fputs("</td>", stream);
}

static void write_matrix(const port_section *port)
{
    FILE *stream = port->stream;
    const matrix_outline outline = outline_of(port->kept);
    if (outline.any_row) {
        fputs("<table class='matrix'><thead><tr>"
              "<th scope='col'>operation</th>",
              stream);
        for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
            if (outline.columns[profile]) {
                markup(stream, "<th scope='col'>%s</th>", qx_profile_name(profile));
            }
        }
        fputs("</tr></thead><tbody>\n", stream);
        for (qx_op op = 0; op < QX_OP_COUNT; op++) {
            if (!outline.rows[op]) {
                continue;
            }
            markup(stream, "<tr><th scope='row'>%s</th>", qx_op_name(op));
            for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
                if (outline.columns[profile]) {
                    write_cell(port, op, profile);
                }
            }
            fputs("</tr>\n", stream);
        }
        fputs("</tbody></table>\n<p class='note'>✓ cases that passed; ✗ cases that failed, "
              "linked to the reason.</p>\n",
              stream);
    }
    size_t listed = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (outline.lacking[op] && !outline.rows[op]) {
            fputs(listed++ == 0 ? "<p class='note'>Unsupported: " : ", ", stream);
            markup(stream, "%s", qx_op_name(op));
        }
    }
    fputs(listed != 0 ? ".</p>\n" : "", stream);
}

static void write_example(const port_section *port, const finding *found, bool with_map)
{
    FILE *stream = port->stream;
    const result whole = exhibit_result(port->tested, found->example);
    if (with_map && found->worst->judged.differing != 0) {
        const result worst = exhibit_result(port->tested, found->worst);
        fputs("<h4>Where the worst case differs</h4>", stream);
        write_heat_map(stream, &worst);
    }
    fputs("<h4>The smallest case</h4>", stream);
    write_headline(stream, &whole);
    write_elements(stream, &whole, 1);
    if (found->shrunk != NULL && found->shrunk != found->example &&
        found->shrunk->vector.error == QX_OK) {
        const result part = exhibit_result(port->tested, found->shrunk);
        fputs("<p>", stream);
        write_words(stream, describe_shrunk, &part);
        fputs("</p>", stream);
        write_elements(stream, &part, 1);
        write_trace(stream, &part);
    } else {
        write_trace(stream, &whole);
    }
    capture twin;
    print_twin(capture_start(&twin), found);
    const char *words = capture_end(&twin, port->page->memory);
    if (*words != '\0') {
        markup(stream, "<p>%s</p>\n", words);
    }
    write_lines(stream, describe_context, &whole);
    if (!found->example->is_experiment) {
        write_replay(stream, port->page, &whole);
    }
}

static void write_findings(const port_section *port)
{
    size_t number = 1;
    for (const finding *each = port->findings; each != NULL; each = each->next, number++) {
        capture words;
        print_subject(capture_start(&words), each);
        markup(port->stream, "<article id='port-%zu-finding-%zu'><h3>%s</h3>\n", port->index,
               number, capture_end(&words, port->page->memory));
        write_explanation(port->stream, each);
        write_example(port, each, number <= PAGE_EXAMPLES);
        fputs("</article>\n", port->stream);
    }
}

static void write_samples(const port_section *port, const char *op, const char *profile,
                          cell_samples cell)
{
    if (cell.mismatch == NULL && cell.other == NULL) {
        return;
    }
    markup(
        port->stream,
        "<article id='port-%zu-%s-%s'><h3>%s in %s: the first failure with no explanation</h3>\n",
        port->index, op, profile, op, profile);
    fputs(cell.mismatch != NULL ? cell.mismatch : "", port->stream);
    fputs(cell.other != NULL ? cell.other : "", port->stream);
    fputs("</article>\n", port->stream);
}

static void write_unexplained(const port_section *port)
{
    const port_samples *samples = &port->page->of[port->index];
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
            cell_samples cell = samples->cells[op][profile];
            cell.mismatch = finding_number(port->findings, op, profile) == 0 ? cell.mismatch : NULL;
            write_samples(port, qx_op_name(op), qx_profile_name(profile), cell);
        }
    }
    write_samples(port, "unknown", "any", samples->unknown);
}

static void write_port(const port_section *port, size_t dropped)
{
    FILE *stream = port->stream;
    markup(stream, "<section id='port-%zu'><h2>Port <code>%.200s</code></h2>\n", port->index,
           port->tested->name);
    write_matrix(port);
    capture words;
    print_score_notes(capture_start(&words), port->kept);
    markup(stream, "<p class='note lines'>%s</p>\n", capture_end(&words, port->page->memory));
    write_findings(port);
    if (port->findings != NULL && dropped != 0) {
        markup(stream, "<p>That leaves out %zu answers, for which there was no room.</p>\n",
               dropped);
    }
    write_unexplained(port);
    fputs("</section>\n", stream);
}

static void write_summary(const port_section *port, const char *shortfall)
{
    FILE *stream = port->stream;
    const tally *counts = &port->kept->all;
    markup(stream, "<li>%s <a href='#port-%zu'><code>%.200s</code></a>: ",
           shortfall != NULL || counts->standings[STANDING_FAILED] != 0 ? "✗" : "✓", port->index,
           port->tested->name);
    print_counts(stream, counts);
    if (shortfall != NULL) {
        markup(stream, "<p>%.1000s</p>", shortfall);
    }
    if (port->findings != NULL) {
        capture words;
        print_conclusion(capture_start(&words), port->findings);
        markup(stream, "<p><a href='#port-%zu-finding-1'>Why %zu fail%s:</a>%s</p>", port->index,
               port->findings->failed, port->findings->failed == 1 ? "s" : "",
               capture_end(&words, port->page->memory));
    }
    fputs("</li>\n", stream);
}

static const char *verdict_of(const session *run, arena *memory)
{
    const tally total = session_total(run);
    const size_t passed = total.standings[STANDING_PASSED];
    const size_t failed = total.standings[STANDING_FAILED];
    if (failed != 0) {
        return arena_print(memory, "Failed: %zu of %zu case%s", failed, passed + failed,
                           passed + failed == 1 ? "" : "s");
    }
    for (size_t i = 0; i < run->candidate_count; i++) {
        if (run->scores[i].gone.count != 0) {
            return "Failed: known failures have gone";
        }
    }
    if (!session_succeeded(run)) {
        return total.elements == 0 ? "Failed: a port was compared on nothing"
                                   : "Failed: too little was compared";
    }
    const size_t known = total.standings[STANDING_KNOWN];
    return arena_print(memory, "Passed: %zu case%s, bit for bit%s", passed, passed == 1 ? "" : "s",
                       known != 0 ? arena_print(memory, "; %zu known to fail", known) : "");
}

void write_verify_page(FILE *stream, const verify_page *page, const session *run,
                       const investigation *inquiry)
{
    port_section *ports = arena_take(page->memory, run->candidate_count, sizeof *ports);
    open_page(stream, "qx verify", session_succeeded(run), verdict_of(run, page->memory));
    fputs("<ul>\n", stream);
    for (size_t i = 0; i < run->candidate_count; i++) {
        ports[i] = (port_section){
            stream, page, i, run->candidates[i], &run->scores[i], inquiry->findings[i]};
        write_summary(&ports[i], session_shortfall(run, i, page->memory));
    }
    fputs("</ul>\n</header>\n<main>\n", stream);
    for (size_t i = 0; i < run->candidate_count; i++) {
        write_port(&ports[i], inquiry->kept[i].dropped);
    }
    close_page(stream);
}
