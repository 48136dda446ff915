// The one place in which text is escaped for markup.
#include "base/markup.h"

#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/problem.h"

static void print_escaped(FILE *stream, const char *text, size_t most_bytes)
{
    for (size_t done = 0; text[done] != '\0';) {
        const unsigned char *at = (const unsigned char *)text + done;
        const size_t length = printable_length(at);
        done += length != 0 ? length : 1;
        if (done > most_bytes) {
            fputs("…", stream);
            return;
        }
        if (length == 0) {
            fprintf(stream, "\\x%02x", *at);
        } else if (strchr("<>&\"'\n", *at) != NULL) {
            fprintf(stream, "&#%d;", *at); // an attribute would read a bare line feed as a space
        } else {
            fwrite(at, 1, length, stream);
        }
    }
}

void markup(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    for (const char *at = format; *at != '\0'; at++) {
        const bool converts = at[0] == '%' && at[1] != '%';
        at += *at == '%';
        if (!converts) {
            fputc(*at, stream);
            continue;
        }
        int precision = -1;
        if (*at == '.') {
            precision = (int)strtol(at + 1, NULL, 10);
            at += 1 + strspn(at + 1, "0123456789");
        }
        if (*at == 's') {
            print_escaped(stream, va_arg(values, const char *),
                          precision < 0 ? SIZE_MAX : (size_t)precision);
        } else if (*at == 'f' || *at == 'g') {
            fprintf(stream, *at == 'f' ? "%.*f" : "%.*g", precision, va_arg(values, double));
        } else {
            assert(at[0] == 'z' && at[1] == 'u');
            fprintf(stream, "%zu", va_arg(values, size_t));
            at++;
        }
    }
    va_end(values);
}
