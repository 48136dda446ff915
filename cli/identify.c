// qx identify: finds which profile a port implements, or else its own arithmetic.
#include "base/output_file.h"
#include "candidates.h"
#include "reports/identity_report.h"
#include "vectors/profile_file.h"

static bool is_stdout(const char *path)
{
    return path != NULL && output_is_stdout(path);
}

// After the file, without its folder and extension.
static void name_profile(ref_profile *profile, const char *path, arena *memory)
{
    const char *slash = strrchr(path, '/');
    const char *name = is_stdout(path) ? "" : slash != NULL ? slash + 1 : path;
    profile_set_name(profile, arena_print(memory, "%.*s", (int)strcspn(name, "."), name));
}

static void print_saving(FILE *text, const port_fit *fit, const char *path)
{
    if (path == NULL) {
        fputs(fit_has_own(fit)
                  ? "--save-profile FILE saves it, for --profile-file on verify, gen and run.\n"
                  : "",
              text);
    } else if (fit->fitted == 0) {
        fputs("No operation fits, so no profile is saved.\n", text);
    } else {
        fputs("Saved ", text);
        print_as_text(text, path);
        fprintf(text, ": %zu operation%s fitted, %zu left out.\n", fit->fitted,
                fit->fitted == 1 ? "" : "s", fit->failed);
    }
}

static int run_identify(const arguments *given)
{
    if (argument_given(given, "--recorded")) {
        fail("--recorded: a recording can't be asked questions, and identify chooses each from the "
             "answers so far; reach the port itself, or give the recording to qx verify");
    }
    gen_request request = argument_suite(given);
    if (argument_given(given, "--serial") && !argument_given(given, "--suite")) {
        request.suite = GEN_SMOKE;
    }
    candidate *tested = open_one_candidate(given);
    const char *path = argument_text(given, "--save-profile");
    FILE *json = argument_output_file(given, "--json");
    FILE *saved = argument_output_file(given, "--save-profile");
    FILE *text = is_stdout(argument_text(given, "--json")) || is_stdout(path) ? stderr : stdout;
    progress meter = progress_on(stderr);
    const identity *found = identify(tested, request, &meter, given->memory);
    if (found->questions == 0) {
        fail("--op and --profile leave no question to ask");
    }
    print_identity(text, found);
    fflush(text);
    port_fit *fit = fit_port(tested, found, request, saved != NULL, &meter, given->memory);
    print_fit(text, fit, saved != NULL);
    if (saved != NULL && fit->fitted != 0) {
        name_profile(&fit->profile, path, given->memory);
        profile_file_write(saved, &fit->profile);
    } else if (saved != NULL) {
        // A file with only a parent would say that the port is that profile.
        output_discard();
        json = argument_output_file(given, "--json");
    }
    if (json != NULL) {
        write_identity_json(json, found, fit);
    }
    commit_outputs();
    print_saving(text, fit, path);
    const bool incomplete = saved != NULL && (fit->failed != 0 || fit->fitted == 0);
    return found->shortfall == NULL && !incomplete ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    CANDIDATE_OPTIONS,
    {"--recorded", "PATH", "refused: a recording can't be asked questions", 0, true},
    {"--op", "OP", "ask only about this operation", 0, true},
    {"--profile", "NAME", "ask only under this label", 0, true},
    {"--save-profile", "FILE", "find the port's own arithmetic, and write it as a profile file", 0,
     false},
    {"--suite", "NAME", "that checks its own arithmetic: smoke, standard (default) or full", 0,
     false},
    {"--seed", "N", "varies the questions (default 1)", 0, false},
    {"--json", "FILE", "write the result as JSON", 0, false},
    {0},
};

const command identify_command = {
    .name = "identify",
    .summary = "Find which profile a port implements, or learn its own arithmetic.",
    .usage = "[options]",
    .example = "qx identify --port ./libmine.so --save-profile mine.json",
    .options = options,
    .run = run_identify,
};
