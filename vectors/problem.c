// Messages for people.
#include "vectors/problem.h"

#include <stdarg.h>
#include <string.h>

void problem_write(problem *trouble, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->text, sizeof trouble->text, format, arguments);
    va_end(arguments);
}

void problem_locate(problem *trouble, const char *format, ...)
{
    // Half of the room at most, so that a long path can't push the cause out.
    char place[sizeof trouble->text / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    const problem cause = *trouble;
    problem_write(trouble, "%s: %s", place, cause.text);
}

void print_as_text(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        // UTF-8 spells the C1 controls, which terminals also obey, as c2 80..9f.
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f) {
            fprintf(stream, "\\u%04x", *++at);
        } else if (*at < 0x20 || *at == 0x7f) {
            fprintf(stream, "\\x%02x", *at);
        } else {
            fputc(*at, stream);
        }
    }
}
