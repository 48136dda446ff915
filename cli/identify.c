// qx identify: finds which profile a port implements.
#include "base/output_file.h"
#include "candidates.h"
#include "reports/identity_report.h"

static int run_identify(const arguments *given)
{
    const gen_request request = argument_suite(given);
    candidate *tested = open_one_candidate(given);
    const char *path = argument_text(given, "--json");
    FILE *json = argument_output_file(given, "--json");
    progress meter = progress_on(stderr);
    const identity *found = identify(tested, request, &meter, given->memory);
    if (found->questions == 0) {
        fail("--op and --profile leave no question to ask");
    }
    print_identity(path != NULL && output_is_stdout(path) ? stderr : stdout, found);
    if (json != NULL) {
        write_identity_json(json, found);
    }
    commit_outputs();
    return found->shortfall == NULL ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    CANDIDATE_OPTIONS,
    {"--op", "OP", "ask only about this operation", 0, true},
    {"--profile", "NAME", "ask only under this label", 0, true},
    {"--json", "FILE", "write the result as JSON", 0, false},
    {0},
};

const command identify_command = {
    .name = "identify",
    .summary = "Find which profile a port implements, for each operation.",
    .usage = "[options]",
    .example = "qx identify --port ./libmine.so",
    .options = options,
    .run = run_identify,
};
