// qx gen: writes a generated suite as a vector file.
#include "arguments.h"
#include "vectors/jsonl.h"
#include "vectors/output_file.h"

typedef struct writing {
    FILE *stream;
    size_t cases;
} writing;

static bool write_case(void *user, const vector_case *next)
{
    writing *out = user;
    jsonl_write_case(out->stream, next);
    out->cases++;
    return !ferror(out->stream);
}

static int run(const arguments *given)
{
    const gen_request request = argument_suite(given);
    if ((request.profiles & QX_BIT(QX_PROFILE_EXACT)) != 0) {
        fail("--profile exact has no vectors: no runtime computes it, and it only measures the "
             "others");
    }
    const char *path = argument_given(given, "--output") ? argument_text(given, "--output") : "-";
    problem trouble;
    writing out = {.stream = output_open(path, &trouble)};
    if (out.stream == NULL) {
        fail("%s", trouble.text);
    }
    (void)gen_cases(&request, write_case, &out);
    if (out.cases == 0) {
        fail("the suite has no cases for this --op and --profile (not every profile defines every "
             "operation)");
    }
    if (!output_commit(&trouble)) {
        fail("%s", trouble.text);
    }
    return 0;
}

static const option options[] = {
    {.name = "--seed", .value = "N", .help = "varies the cases (default 1)"},
    {.name = "--op",
     .value = "OP",
     .help = "only this operation; may be repeated",
     .repeats = true},
    {.name = "--profile",
     .value = "P",
     .help = "only this profile; may be repeated",
     .repeats = true},
    {.name = "--suite", .value = "NAME", .help = "smoke, standard (default) or full"},
    {.name = "--output",
     .value = "FILE",
     .help = "where to write (default: standard output)",
     .letter = 'o'},
    {0},
};

const command gen_command = {
    .name = "gen",
    .summary = "Write test vectors, with expected values from the reference",
    .usage = "[--seed N] [--op OP] [--profile P] [--suite NAME] [-o FILE]",
    .example = "qx gen --op quantize --profile onnx -o quantize.jsonl",
    .options = options,
    .run = run,
};
