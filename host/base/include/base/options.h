// Splits a command line into options and operands, strictly.
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <stdint.h>

#include "base/arena.h"
#include "base/problem.h"

typedef struct option {
    const char *name; // such as "--output"
    // The value's name in the help; NULL for a flag. Only a TEXT may be empty.
    const char *value;
    const char *help;
    char letter;  // 'o' for -o, or 0
    bool repeats; // whether it may be given more than once
} option;

typedef struct arguments {
    arena *memory;
    size_t operand_count;
    const char **operands;
    size_t setting_count;
    struct setting {
        const option *option;
        const char *value; // "" for a flag
    } *settings;
} arguments;

// Takes `--name value`, `--name=value`, `-x value` and operands in any order; `--` ends the
// options. `known` ends with {0}.
bool options_parse(arguments *given, const option *known, int count, char *const *words,
                   arena *memory, problem *trouble);

// An option's last value, or NULL if it wasn't given. `name` is its long name, such as "--output".
const char *argument_text(const arguments *given, const char *name);

// The same for each use of an option that repeats.
const char *argument_nth(const arguments *given, const char *name, size_t index);

bool argument_given(const arguments *given, const char *name);

// Every value of an option that repeats.
typedef struct argument_list {
    size_t count;
    const char *const *values;
} argument_list;

argument_list argument_all(const arguments *given, const char *name);

// Leaves *value as it is if the option wasn't given.
bool option_integer(const arguments *given, const char *name, int64_t min, int64_t max,
                    int64_t *value, problem *trouble);
bool option_unsigned(const arguments *given, const char *name, uint64_t *value, problem *trouble);

// A line of help for each option, with `width` columns for its name.
void print_options(FILE *stream, const option *known, int width);

#endif
