// The command line of a subcommand, parsed strictly. Whatever is wrong with it ends the program
// with a message and status 2.
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <qexact/call.h>

#include "base/arena.h"
#include "base/suggestion.h"
#include "command.h"
#include "core/elements.h"
#include "core/names.h"
#include "vectors/generate.h"

// Prints "qx: " and the message, with control characters escaped, and exits with status 2.
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

// Fails with the message unless `good`.
static inline void or_fail(bool good, const problem *trouble)
{
    if (!good) {
        fail("%s", trouble->text);
    }
}

// Adds a file to the set of outputs, or fails. The message starts with `name` unless that is NULL.
FILE *open_output(const char *name, const char *path);

// The same for an option's value; NULL if it wasn't given.
FILE *argument_output_file(const arguments *given, const char *name);

// Completes the set of output files, or fails.
void commit_outputs(void);

// Fails with "unknown WHAT 'TEXT'", the nearest of `names` if one is near, and the list of them.
_Noreturn void fail_unknown(const char *what, const char *text, const qx_names *names);

arguments parse_arguments(const command *chosen, int count, char *const *words, arena *memory);

// Fails unless the option is given; fails if both are; fails if the first is without the second.
void require_argument(const arguments *given, const char *name);
void forbid_together(const arguments *given, const char *name, const char *other);
void require_with(const arguments *given, const char *name, const char *other);

// Each gives the option's value, or `otherwise` if it wasn't given.
int64_t argument_integer(const arguments *given, const char *name, int64_t min, int64_t max,
                         int64_t otherwise);
uint64_t argument_unsigned(const arguments *given, const char *name, uint64_t otherwise);
int32_t argument_choice(const arguments *given, const char *name, const qx_names *names,
                        int32_t otherwise);

// A scale: read as a double and rounded to f32, where it must be finite and above zero.
float parse_scale(const char *name, const char *text);

// A shape such as 2,3 or 2x3 or [2, 3]; NULL if the option wasn't given.
const qx_shape *argument_shape(const arguments *given, const char *name);

// --profile (tflm if absent), --activation (none) and --type (one of `allowed`).
qx_profile argument_profile(const arguments *given);
qx_activation argument_activation(const arguments *given);
qx_type argument_type(const arguments *given, const char *name, qx_types allowed,
                      qx_type otherwise);

#define THREADS_OPTION                                                                             \
    {"--threads", "N", "threads for large calls (default 1; 0: one a processor)", 0, false}

// Starts the pool of threads that --threads asks for.
void start_threads(const arguments *given);

// --suite, --seed, and every --op and --profile.
gen_request argument_suite(const arguments *given);

// Fails if an output would replace something that the command reads, or a report anything but a
// report, or if two outputs would land in one file. main calls it for every command.
void check_overwriting(const command *chosen, const arguments *given);

#endif
