// A message for people about bad input: what is wrong, where, and what to do.
#ifndef BASE_PROBLEM_H
#define BASE_PROBLEM_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

typedef struct problem {
    char text[2048];
} problem;

__attribute__((format(printf, 2, 3))) void problem_write(problem *trouble, const char *format, ...);

// Sets the message and is false, so that a function can `return PROBLEM(trouble, ...)`.
#define PROBLEM(...) (problem_write(__VA_ARGS__), false)

// Puts a place in front of the message: "weights.npy: " + what was there.
__attribute__((format(printf, 2, 3))) void problem_locate(problem *trouble, const char *format,
                                                          ...);

// The length of the UTF-8 character at `at`; 0 if it is invalid, or a control other than '\n'.
// Those that change the direction of text are controls too.
size_t printable_length(const unsigned char *at);

// Prints a user's text with control characters and stray bytes escaped, so that it stays text.
void print_as_text(FILE *stream, const char *text);

// The same as a string.
const char *escaped_text(const char *text, arena *memory);

#endif
