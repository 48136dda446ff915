// Reading a stream line by line.
#include "lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool grow(line_reader *reader, problem *trouble)
{
    if (reader->capacity == LINE_MAX_BYTES) {
        return PROBLEM(trouble,
                       "the line is longer than the limit of %zu MiB (put large data in "
                       "a .npy \"file\")",
                       LINE_MAX_BYTES >> 20);
    }
    const size_t capacity = reader->capacity == 0 ? 4096 : reader->capacity * 2;
    char *buffer = realloc(reader->buffer, capacity + 1);
    if (buffer == NULL) {
        return PROBLEM(trouble, "there is no memory for a line of %zu bytes", capacity);
    }
    reader->buffer = buffer;
    reader->capacity = capacity;
    return true;
}

static bool read_line(line_reader *reader, problem *trouble)
{
    reader->number++;
    size_t length = 0;
    for (int byte; (byte = getc_unlocked(reader->stream)) != EOF && byte != '\n';) {
        if (byte == '\0') {
            return PROBLEM(trouble,
                           "there is a zero byte: this is binary or UTF-16, not UTF-8 text");
        }
        if (length == reader->capacity && !grow(reader, trouble)) {
            return false;
        }
        reader->buffer[length++] = (char)byte;
    }
    if (ferror(reader->stream)) {
        return PROBLEM(trouble, "can't read: %s", strerror(errno));
    }
    reader->text = "";
    reader->length = 0;
    if (length != 0) {
        length -= reader->buffer[length - 1] == '\r';
        reader->buffer[length] = '\0';
        // Files joined with cat have a mark on later lines too.
        const size_t mark = strncmp(reader->buffer, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        reader->text = reader->buffer + mark;
        reader->length = length - mark;
    }
    return true;
}

bool line_next(line_reader *reader, problem *trouble)
{
    while (!feof(reader->stream)) {
        if (!read_line(reader, trouble)) {
            return false;
        }
        if (strspn(reader->text, " \t\r") != reader->length) {
            return true;
        }
    }
    reader->text = NULL;
    return true;
}

void line_reader_free(line_reader *reader)
{
    free(reader->buffer);
    *reader = (line_reader){0};
}
