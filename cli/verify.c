// qx verify: puts vectors to ports.
#include "candidates.h"
#include "conformance/terminal.h"
#include "vectors/jsonl.h"

#define DEFAULT_SHOWN 3

static size_t count_uses(const arguments *given, const char *name)
{
    size_t count = 0;
    while (argument_nth(given, name, count) != NULL) {
        count++;
    }
    return count;
}

static selection selection_of(const arguments *given, const gen_request *request)
{
    const size_t count = count_uses(given, "--id");
    const char **ids = arena_take(given->memory, count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        ids[i] = argument_nth(given, "--id", i);
    }
    const qx_type type =
        argument_type(given, "--type", QX_FLOAT_TYPES | QX_INTEGER_TYPES, QX_ABSENT);
    return (selection){
        .ops = request->ops,
        .profiles = request->profiles,
        .types = type != QX_ABSENT ? QX_ONLY(type) : 0,
        .ids = ids,
        .id_count = count,
    };
}

// What a replay needs to generate the same case.
static const char *suite_options_of(const arguments *given, const gen_request *request)
{
    const char *suite = request->suite == GEN_FULL ? " --suite full" : "";
    if (request->seed == GEN_DEFAULT_SEED) {
        return suite;
    }
    return arena_print(given->memory, "%s --seed %llu", suite, (unsigned long long)request->seed);
}

static void run_files(const arguments *given, session *run)
{
    for (size_t i = 0; i < given->operand_count; i++) {
        problem trouble;
        run->file = given->operands[i];
        if (!jsonl_read_file(run->file, session_take, run, &trouble)) {
            fail("%s", trouble.text);
        }
    }
}

static int verify(const arguments *given)
{
    if (given->operand_count != 0 &&
        (argument_given(given, "--suite") || argument_given(given, "--seed"))) {
        fail("--suite and --seed choose generated cases; give them or files, not both");
    }
    const gen_request request = argument_suite(given);
    const size_t shown = (size_t)argument_integer(given, "--show", 0, INT32_MAX, DEFAULT_SHOWN);
    terminal_report report = terminal_report_to(stdout, shown, suite_options_of(given, &request));
    const selection chosen = selection_of(given, &request);
    const candidate_list tested = open_candidates(given);
    session run = {
        .candidates = tested.each,
        .scores = arena_take(given->memory, tested.count, sizeof(score)),
        .candidate_count = tested.count,
        .chosen = chosen,
        .strict = argument_given(given, "--strict"),
        .require = argument_given(given, "--require"),
        .observers = &report.base,
    };
    if (given->operand_count == 0) {
        gen_cases(&request, session_take, &run);
    } else {
        run_files(given, &run);
    }
    terminal_report_finish(&report, &run);
    return session_succeeded(&run) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    CANDIDATE_OPTIONS,
    {"--recorded", "PATH", "outputs recorded elsewhere: a file, or a folder of qx export", 0, true},
    {"--suite", "NAME", "smoke, standard (the default) or full, when no file is given", 0, false},
    {"--seed", "N", "of the generated suite", 0, false},
    {"--op", "OP", "only this operation", 0, true},
    {"--profile", "NAME", "only this profile", 0, true},
    {"--type", "TYPE", "only cases whose first input or output has this type", 0, false},
    {"--id", "ID", "only this case; * and ? match as in a shell", 0, true},
    {"--strict", NULL, "hold the port to this project's own rules too", 0, false},
    {"--require", NULL, "fail every case that the port leaves uncompared", 0, false},
    {"--show", "N", "how many failures to print in full (default 3)", 0, false},
    {0},
};

const command verify_command = {
    .name = "verify",
    .summary = "Check ports against vector files, or against the generated suite.",
    .usage = "[FILE...] [options]",
    .example = "qx verify vectors/peer/quantize.jsonl --port lib",
    .options = options,
    .max_operands = SIZE_MAX,
    .run = verify,
};
