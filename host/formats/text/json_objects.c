// Finds where JSON objects start and end, and leaves their syntax to the parser.
#include "formats/json_objects.h"

#include <stdlib.h>

#include "formats/text_words.h"

#define JSON_BLANKS " \t\r"

static bool append(object_reader *reader, const char *text, size_t length, problem *trouble)
{
    const size_t needed = reader->length + length;
    if (needed > LINE_MAX_BYTES) {
        return PROBLEM(trouble,
                       "the object is longer than the limit of %zu MiB (put large data in a .npy "
                       "\"file\")",
                       LINE_MAX_BYTES >> 20);
    }
    if (needed >= reader->capacity) {
        char *buffer = realloc(reader->buffer, 2 * needed + 1);
        if (buffer == NULL) {
            return PROBLEM(trouble, "there is no memory for an object of %zu bytes", needed);
        }
        reader->buffer = buffer;
        reader->capacity = 2 * needed + 1;
    }
    memcpy(reader->buffer + reader->length, text, length);
    reader->buffer[needed] = '\0';
    reader->text = reader->buffer;
    reader->length = needed;
    return true;
}

// The last piece of an object. A whole line is used in place, as it may be most of the memory.
static bool finish(object_reader *reader, const char *text, size_t length, problem *trouble)
{
    if (reader->length != 0 || text[length] != '\0') {
        return append(reader, text, length, trouble);
    }
    reader->text = text;
    reader->length = length;
    return true;
}

static bool next_line(object_reader *reader, problem *trouble)
{
    const bool good = line_next(&reader->lines, trouble);
    reader->rest = reader->lines.text;
    reader->line = good ? reader->line : reader->lines.number;
    return good;
}

// Moves to the end of the object or the line. A string that doesn't end ends the object.
static const char *scan(const char *at, size_t *depth)
{
    while (*(at += strcspn(at, "{}\"")) != '\0') {
        if (*at == '"') {
            for (at++; *at != '"' && *at != '\0';) {
                at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
            }
            if (*at == '\0') {
                *depth = 0;
                return at;
            }
        }
        *depth += (size_t)(*at == '{') - (*at == '}');
        at++;
        if (*depth == 0) {
            break;
        }
    }
    return at;
}

// A line that was cut short must not swallow the case on the next.
static bool starts_another(const object_reader *reader)
{
    const char *last = reader->text + reader->length - 1;
    while (is_among(*last, JSON_BLANKS)) {
        last--;
    }
    return reader->rest[0] == '{' && !is_among(*last, "[,:");
}

// From the '{' at `rest`.
static bool take_object(object_reader *reader, problem *trouble)
{
    for (size_t depth = 0, line = reader->line;;) {
        const char *start = reader->rest;
        reader->rest = scan(start, &depth);
        const size_t length = (size_t)(reader->rest - start);
        if (depth == 0) {
            return finish(reader, start, length, trouble);
        }
        if (!append(reader, start, length, trouble) || !next_line(reader, trouble)) {
            return false;
        }
        if (reader->rest == NULL || starts_another(reader)) {
            return true;
        }
        for (; line < reader->lines.number; line++) {
            if (!append(reader, "\n", 1, trouble)) {
                return false;
            }
        }
    }
}

static bool take_line(object_reader *reader, problem *trouble)
{
    const char *start = reader->rest;
    reader->rest = NULL;
    return finish(reader, start, strlen(start), trouble);
}

// Moves to the next character that isn't blank; `rest` is NULL at the end of the stream.
static bool skip_blanks(object_reader *reader, problem *trouble)
{
    reader->text = NULL;
    reader->length = 0;
    if ((reader->rest == NULL || *after(reader->rest, JSON_BLANKS) == '\0') &&
        !next_line(reader, trouble)) {
        return false;
    }
    reader->line = reader->lines.number;
    reader->rest = reader->rest != NULL ? after(reader->rest, JSON_BLANKS) : NULL;
    return true;
}

bool object_next(object_reader *reader, problem *trouble)
{
    for (; skip_blanks(reader, trouble); reader->rest++) {
        const char *at = reader->rest;
        if (at == NULL) {
            reader->line = reader->list_line;
            return reader->list_line == 0 ||
                   PROBLEM(trouble, "the list of cases never closes (is the file cut short?)");
        }
        const char next = *after(at + 1, JSON_BLANKS);
        if (*at == '[' && reader->list_line == 0 && (next == '{' || next == '\0')) {
            reader->list_line = reader->line;
        } else if (*at == ']' && reader->list_line != 0) {
            reader->list_line = 0;
        } else if (*at != ',' || reader->list_line == 0) {
            return *at == '{' ? take_object(reader, trouble) : take_line(reader, trouble);
        }
    }
    return false;
}

bool object_next_in_log(object_reader *reader, problem *trouble)
{
    for (; skip_blanks(reader, trouble); reader->rest = NULL) {
        const char *at = reader->rest;
        if (at == NULL) {
            return true;
        }
        if (*at == '{') {
            return *after(at + 1, JSON_BLANKS) == '\0' ? take_object(reader, trouble)
                                                       : take_line(reader, trouble);
        }
    }
    return false;
}

void object_reader_free(object_reader *reader)
{
    line_reader_free(&reader->lines);
    free(reader->buffer);
    *reader = (object_reader){0};
}
