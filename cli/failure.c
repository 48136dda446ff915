// Ending the program with a message.
#include <stdarg.h>
#include <stdlib.h>

#include "arguments.h"
#include "base/output_file.h"
#include "base/problem.h"

void fail(const char *format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fflush(stdout);
    fputs("qx: ", stderr);
    print_as_text(stderr, text);
    fputc('\n', stderr);
    exit(EXIT_BAD_INPUT);
}

void fail_unknown(const char *what, const char *text, const qx_names *names)
{
    problem trouble;
    problem_unknown(&trouble, what, text, names);
    fail("%s", trouble.text);
}

FILE *open_output(const char *name, const char *path)
{
    problem trouble;
    FILE *stream = output_open(path, &trouble);
    if (stream == NULL && name != NULL) {
        problem_locate(&trouble, "%s", name);
    }
    or_fail(stream != NULL, &trouble);
    return stream;
}

FILE *argument_output_file(const arguments *given, const char *name)
{
    return argument_given(given, name) ? open_output(name, argument_text(given, name)) : NULL;
}

void commit_outputs(void)
{
    problem trouble;
    if (!output_commit(&trouble)) {
        fail("%s", trouble.text);
    }
}
