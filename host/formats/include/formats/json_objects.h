// Cutting a stream into the texts of its JSON objects, which may each take several lines.
#ifndef FORMATS_JSON_OBJECTS_H
#define FORMATS_JSON_OBJECTS_H

#include "formats/lines.h"

// Starts as {.lines.stream = stream}.
typedef struct object_reader {
    line_reader lines;
    const char *text; // terminated, and not yet checked as JSON; NULL at the end
    size_t length;
    size_t line; // where that text starts, or of a fault

    const char *rest; // of the line last read, or NULL
    size_t list_line; // where the list that holds the objects opened; 0 outside one
    char *buffer;
    size_t capacity;
} object_reader;

// Objects follow each other, or are the items of a list. Reads no line beyond the object's last.
bool object_next(object_reader *reader, problem *trouble);

// Gives each line that starts with '{', or the whole object if that stands alone; skips the others.
bool object_next_in_log(object_reader *reader, problem *trouble);

// Leaves the stream open.
void object_reader_free(object_reader *reader);

#endif
