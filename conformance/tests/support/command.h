// Runs shell commands, with the built qx on the PATH, in a folder that lasts for one test.
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include <criterion/criterion.h>
#include <string.h>

// The texts last until the test ends.
typedef struct outcome {
    int status; // as the shell gives it: 128 + N after signal N
    const char *out;
    const char *err;
} outcome;

// A suite's .init and .fini: make an empty folder the current one, and remove it.
void enter_scratch(void);
void leave_scratch(void);

__attribute__((format(printf, 1, 2))) outcome shell(const char *format, ...);

void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

// The file's bytes and a terminator; `size` may be NULL.
const char *read_file(const char *path, size_t *size);

void expect_contains(const char *text, const char *part);

// The command exits with 0; returns its standard output.
const char *expect_success(const char *command);

// The command exits with 2, and its standard error has `message` in it.
void expect_refusal(const char *command, const char *message);

#endif
