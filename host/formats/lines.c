// Reading a stream line by line.
#include "formats/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text_decoding.h"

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

static FILE *source_of(const line_reader *reader)
{
    return reader->decoded != NULL ? reader->decoded : reader->stream;
}

// UTF-8 never has the bytes of UTF-16's mark.
static bool decode_if_wide(line_reader *reader, problem *trouble)
{
    const int first = getc_unlocked(reader->stream);
    if (first == EOF || ungetc(first, reader->stream) < 0xfe) {
        return true;
    }
    reader->decoded = text_decode_stream(reader->stream, &reader->memory, trouble);
    return reader->decoded != NULL;
}

static bool read_line(line_reader *reader, problem *trouble)
{
    if (reader->number++ == 0 && !decode_if_wide(reader, trouble)) {
        return false;
    }
    FILE *stream = source_of(reader);
    size_t length = 0;
    for (int byte; (byte = getc_unlocked(stream)) != EOF && byte != '\n';) {
        if (byte == '\0') {
            return PROBLEM(
                trouble,
                "there is a zero byte: this is binary, or UTF-16 without a byte order mark");
        }
        if (length == reader->capacity && !grow(reader, trouble)) {
            return false;
        }
        reader->buffer[length++] = (char)byte;
    }
    if (ferror(stream)) {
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
    while (!feof(source_of(reader))) {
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

void line_release(line_reader *reader)
{
    free(reader->buffer);
    reader->buffer = NULL;
    reader->capacity = 0;
    reader->text = "";
    reader->length = 0;
}

void line_reader_free(line_reader *reader)
{
    if (reader->decoded != NULL) {
        fclose(reader->decoded);
    }
    arena_clear(&reader->memory);
    free(reader->buffer);
    *reader = (line_reader){0};
}
