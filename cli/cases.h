// The operands and options that choose cases, for every command that takes some.
#ifndef CLI_CASES_H
#define CLI_CASES_H

#include "arguments.h"
#include "models.h"
#include "own_profile.h"
#include "runner/session.h"

// clang-format off
#define MODEL_CASE_OPTIONS \
    {"--model", "FILE", "cases from the layers of a .tflite model; --profile [OP=]P sets theirs", 0, false}, \
    {"--input", "FILE", "a tensor file with one sample for that model, or a sequence if it has state (default: seeded)", 0, true}, \
    INPUT_TYPE_OPTION, \
    PROFILE_FILE_OPTION

#define CASE_OPTIONS \
    MODEL_CASE_OPTIONS, \
    {"--suite", "NAME", "smoke, standard or full: generated cases, when no file is given", 0, false}, \
    {"--seed", "N", "of the generated suite", 0, false}, \
    {"--op", "OP", "only this operation", 0, true}, \
    {"--profile", "NAME", "only this profile", 0, true}, \
    {"--type", "TYPE", "only cases whose first input or output has this type", 0, true}, \
    {"--id", "ID", "only this case; * and ? match as in a shell", 0, true}
// clang-format on

typedef struct case_source {
    const char *const *files; // the operands; with none, the cases are generated
    size_t file_count;
    gen_request request;
    selection chosen;
    const model_file *model; // NULL, or whose layers give the cases
    model_samples samples;   // of its inputs
    bool either_release;     // the layers are in tflm-f64 only by default, so tflm will do too
} case_source;

// Whether the profile computes with real numbers, as no runtime does, and so has no vectors.
bool only_measures(qx_profile profile);

case_source case_source_of(const arguments *given, gen_suite default_suite);

// Hands each chosen case to `sink`, and fails on a bad file. Meanwhile *file, unless `file` is
// NULL, is the path that the cases come from, or NULL.
void read_cases(const case_source *source, case_sink sink, void *user, const char **file);

#endif
