// Reading a stream line by line, in memory that follows the longest line.
#ifndef FORMATS_LINES_H
#define FORMATS_LINES_H

#include "base/arena.h"
#include "base/problem.h"

#define LINE_MAX_BYTES ((size_t)2 << 30)

// Starts as {.stream = stream}.
typedef struct line_reader {
    FILE *stream;
    size_t number;    // of the line last read, from 1
    const char *text; // that line, without its ending or byte order mark; NULL at the end
    size_t length;
    char *buffer;
    size_t capacity;
    FILE *decoded; // read in place of a stream of UTF-16, which is held whole in `memory`
    arena memory;
} line_reader;

// Moves to the next line that isn't blank, and reads nothing beyond it. False on bad input.
bool line_next(line_reader *reader, problem *trouble);

// Frees the memory of the line last read.
void line_release(line_reader *reader);

// Leaves the stream open.
void line_reader_free(line_reader *reader);

#endif
