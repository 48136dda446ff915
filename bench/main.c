// qx-bench: parses its options and measures the chosen cases.
#include <string.h>

#include "cases.h"
#include "lineup.h"
#include "report.h"

enum {
    EXIT_OK = 0,
    EXIT_MISMATCH = 1,
    EXIT_USAGE = 2
};

static const double budget_ns = 150e6; // for one port on one case

static const char usage[] =
    "Usage: qx-bench [--json] [--filter TEXT] [--avx2] [--list]\n"
    "\n"
    "Checks the library and its peers against the reference, then times them on one thread.\n"
    "\n"
    "  --json         print one JSON line for each measurement instead of a table\n"
    "  --filter TEXT  run only the cases whose names contain TEXT\n"
    "  --avx2         hold the library and the peers to AVX2\n"
    "  --list         print the names of the cases and time nothing\n"
    "  -h, --help     print this text\n"
    "\n"
    "Exit status: 0, 1 if a port that must be exact is not, 2 on bad usage.\n";

typedef struct options {
    bool json;
    bool avx2;
    bool list;
    bool help;
    const char *filter;
} options;

static bool parse(int argc, char **argv, options *chosen, problem *trouble)
{
    static const char joined_filter[] = "--filter=";
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (strcmp(word, "--json") == 0) {
            chosen->json = true;
        } else if (strcmp(word, "--avx2") == 0) {
            chosen->avx2 = true;
        } else if (strcmp(word, "--list") == 0) {
            chosen->list = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            chosen->help = true;
        } else if (strncmp(word, joined_filter, strlen(joined_filter)) == 0) {
            chosen->filter = word + strlen(joined_filter);
        } else if (strcmp(word, "--filter") != 0) {
            return PROBLEM(trouble, "%s: no such option (see --help)", word);
        } else if (i + 1 == argc) {
            return PROBLEM(trouble, "--filter needs a part of a case's name (see --list)");
        } else {
            chosen->filter = argv[++i];
        }
    }
    return true;
}

static bool keep_matching(case_list *list, const char *filter, problem *trouble)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (strstr(list->cases[i].name, filter) != NULL) {
            list->cases[kept++] = list->cases[i];
        }
    }
    list->count = kept;
    return kept > 0 ||
           PROBLEM(trouble, "--filter %s: no case has this in its name (see --list)", filter);
}

static bool run_case(const bench_case *which, const lineup *ports, bool json, problem *trouble)
{
    arena memory = {0};
    const workload load = which->build(which->recipe, &memory);
    measurements results;
    const bool ok =
        measure(&load.call, ports->entrants, ports->count, budget_ns, &results, trouble);
    if (!ok) {
        problem_locate(trouble, "%s", which->name);
    } else if (json) {
        report_json_lines(which, &results);
    } else {
        report_table_rows(which, &load, &results);
    }
    fflush(stdout);
    arena_clear(&memory);
    return ok;
}

static int run(const options *chosen, case_list *list, problem *trouble)
{
    if (chosen->help) {
        fputs(usage, stdout);
        return EXIT_OK;
    }
    lineup ports;
    if (!keep_matching(list, chosen->filter, trouble) ||
        !lineup_open(&ports, chosen->avx2, trouble)) {
        return EXIT_USAGE;
    }
    if (!chosen->json && !chosen->list) {
        report_table_heading(qx_context_backend(&ports.best), chosen->avx2);
    }
    for (size_t i = 0; i < list->count && !ferror(stdout); i++) {
        if (chosen->list) {
            puts(list->cases[i].name);
        } else if (!run_case(&list->cases[i], &ports, chosen->json, trouble)) {
            return EXIT_MISMATCH;
        }
    }
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    options chosen = {.filter = ""};
    problem trouble;
    case_list list = {0};
    case_list_fill(&list);
    int status = parse(argc, argv, &chosen, &trouble) ? run(&chosen, &list, &trouble) : EXIT_USAGE;
    arena_clear(&list.memory);
    if (status == EXIT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        problem_write(&trouble, "can't write to standard output");
        status = EXIT_USAGE;
    }
    if (status != EXIT_OK) {
        fputs("qx-bench: ", stderr);
        print_as_text(stderr, trouble.text);
        fputc('\n', stderr);
    }
    return status;
}
