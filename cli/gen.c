// qx gen: writes a generated suite, or cases like a user's, as a vector file.
#include "base/output_file.h"
#include "cases.h"
#include "vectors/jsonl.h"

typedef struct writing {
    FILE *stream;
    size_t cases;
    const gen_request *request;
    const char *like; // the file of models
    size_t models;    // read so far
} writing;

static bool write_case(void *user, const vector_case *next)
{
    writing *out = user;
    if (next->unknown != NULL) {
        fputs("qx: left out ", stderr);
        print_as_text(stderr, next->unknown);
        fputc('\n', stderr);
        return true;
    }
    problem trouble;
    if (!jsonl_case_fits(next, &trouble)) {
        fail("%s", trouble.text);
    }
    jsonl_write_case(out->stream, next);
    out->cases++;
    return !ferror(out->stream);
}

// The model's place in its file is part of the id, so ids differ even where the file's don't.
static bool write_cases_like(void *user, const vector_case *model)
{
    writing *out = user;
    out->models++;
    if (model->unknown != NULL) {
        fail("%s: case %zu (%s): this qx doesn't know %s", out->like, out->models, model->id,
             model->unknown);
    }
    if (model->error != QX_OK || !gen_selects(out->request, model->call.op, model->call.profile)) {
        return true;
    }
    qx_reason reason = {"profile", "exact has no vectors"};
    if (only_measures(model->call.profile) || gen_like_check(&model->call, &reason) != QX_OK) {
        fail("%s: case %zu (%s): %s %s", out->like, out->models, model->id, reason.subject,
             reason.cause);
    }
    arena memory = {0};
    const char *id = arena_print(&memory, "%s/like-%zu", model->id, out->models);
    const bool written = gen_like(&model->call, id, out->request, write_case, out);
    arena_clear(&memory);
    return written;
}

static int run(const arguments *given)
{
    forbid_together(given, "--model", "--like");
    const case_source source = case_source_of(given, GEN_STANDARD);
    const gen_request request = source.request;
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((request.profiles & QX_BIT(profile)) != 0 && only_measures(profile)) {
            fail("--profile %s has no vectors: no runtime computes it, and it only measures the "
                 "others",
                 qx_profile_name(profile));
        }
    }
    const char *path = argument_given(given, "--output") ? argument_text(given, "--output") : "-";
    writing out = {.stream = open_output(NULL, path),
                   .request = &request,
                   .like = argument_text(given, "--like")};
    problem trouble;
    if (out.like == NULL) {
        read_cases(&source, write_case, &out, NULL);
    } else if (!jsonl_read_calls(out.like, false, write_cases_like, &out, &trouble)) {
        fail("%s", trouble.text);
    } else if (out.cases == 0) {
        fail("%s: has no case to follow (refusals are left out, and so is what --op and --profile "
             "don't select)",
             out.like);
    }
    if (out.cases == 0 && source.model != NULL) {
        fail("%s: has no layer that qx supports and --op selects", source.model->path);
    }
    if (out.cases == 0) {
        fail("the suite has no cases for this --op and --profile (not every profile defines every "
             "operation)");
    }
    commit_outputs();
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
    {.name = "--like",
     .value = "FILE",
     .help = "new data for the shapes and scales of this file's cases"},
    MODEL_CASE_OPTIONS,
    {.name = "--output",
     .value = "FILE",
     .help = "where to write (default: standard output)",
     .letter = 'o'},
    {0},
};

const command gen_command = {
    .name = "gen",
    .summary = "Write test vectors, with expected values from the reference.",
    .usage =
        "[--seed N] [--op OP] [--profile P] [--suite NAME] [--like FILE | --model FILE] [-o FILE]",
    .example = "qx gen --op quantize --profile onnx -o quantize.jsonl",
    .options = options,
    .run = run,
};
