// Messages for people.
#include "base/problem.h"

#include "base/capture.h"
#include <stdarg.h>
#include <stdint.h>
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

// The marks that set the direction of text, and the separators of lines and paragraphs.
static bool rearranges_text(uint32_t point)
{
    return point == 0x61c || point == 0x200e || point == 0x200f ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

size_t printable_length(const unsigned char *at)
{
    if (at[0] < 0x80) {
        return at[0] == '\n' || (at[0] >= 0x20 && at[0] != 0x7f);
    }
    const size_t length = at[0] >= 0xf8   ? 0
                          : at[0] >= 0xf0 ? 4
                          : at[0] >= 0xe0 ? 3
                          : at[0] >= 0xc0 ? 2
                                          : 0;
    uint32_t point = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) {
            return 0;
        }
        point = point << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const bool barred = (point >= 0xd800 && point <= 0xdfff) || point == 0xfffe ||
                        point == 0xffff || rearranges_text(point);
    return point < lowest[length] || point > 0x10ffff || barred ? 0 : length;
}

void print_as_text(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const size_t length = *at != '\n' ? printable_length(at) : 0;
        if (length != 0) {
            fwrite(at, 1, length, stream);
            at += length;
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f) {
            fprintf(stream, "\\u%04x", at[1]); // a C1 control, which terminals also obey
            at += 2;
        } else {
            fprintf(stream, "\\x%02x", *at++);
        }
    }
}

const char *escaped_text(const char *text, arena *memory)
{
    capture written;
    print_as_text(capture_start(&written), text);
    return capture_end(&written, memory);
}
