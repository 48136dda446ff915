// qx eval: fills in the expected outputs of the user's own calls.
#include "arguments.h"
#include "base/output_file.h"
#include "own_profile.h"
#include "vectors/jsonl.h"

typedef struct evaluating {
    const arguments *given;
    FILE *stream;
    size_t cases;
    size_t covered; // by the profile file
} evaluating;

static bool evaluate(void *user, const vector_case *asked)
{
    evaluating *job = user;
    const char *path = job->given->operands[0];
    if (asked->unknown != NULL) {
        fail("%s: case %s: unknown %s", path, asked->id, asked->unknown);
    }
    arena memory = {0};
    qx_reason reason = {"call", "can't be computed"};
    qx_call call = asked->call;
    call.reason = &reason;
    if (argument_given(job->given, "--profile")) {
        call.profile = argument_profile(job->given);
    }
    job->cases++;
    job->covered +=
        ref_profile_in_use() != NULL && ref_profile_stands_for(ref_profile_in_use(), call.profile);
    vector_case answered = case_of_call(&call, &memory);
    answered.id = asked->id;
    answered.why = asked->why;
    // A refusal is most often a slip in the file, so it is kept only where the file expects one.
    const bool slipped =
        answered.error != QX_OK && (asked->error == QX_OK || answered.error == QX_UNSUPPORTED);
    problem trouble;
    const bool fits = slipped || jsonl_case_fits(&answered, &trouble);
    if (!slipped && fits) {
        jsonl_write_case(job->stream, &answered);
    }
    arena_clear(&memory);
    if (!fits) {
        fail("%s: %s", path, trouble.text);
    }
    if (slipped) {
        fail("%s: case %s: %s: %s %s", path, asked->id, qx_status_name(answered.error),
             reason.subject, reason.cause);
    }
    return !ferror(job->stream);
}

static int run(const arguments *given)
{
    if (argument_given(given, "--profile")) {
        check_profile_suits_file(argument_profile(given));
    }
    const char *path = argument_given(given, "--output") ? argument_text(given, "--output") : "-";
    evaluating job = {.given = given, .stream = open_output(NULL, path)};
    problem trouble;
    or_fail(jsonl_read_calls(given->operands[0], true, evaluate, &job, &trouble), &trouble);
    report_uncovered_cases(job.covered, job.cases - job.covered);
    commit_outputs();
    return 0;
}

static const option options[] = {
    {"--profile", "NAME", "compute in this profile, not in each case's own", 0, false},
    PROFILE_FILE_OPTION,
    {"--output", "FILE", "where to write (default: standard output)", 'o', false},
    {0},
};

const command eval_command = {
    .name = "eval",
    .summary = "Fill in the expected outputs of a vector file from the reference.",
    .usage = "FILE [--profile NAME] [--profile-file FILE] [-o FILE]",
    .example = "qx eval my-calls.jsonl -o my-vectors.jsonl",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
