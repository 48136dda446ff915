// Turns what a function prints into a string.
#ifndef BASE_CAPTURE_H
#define BASE_CAPTURE_H

#include <stdio.h>

#include "base/arena.h"

// It must stay where it was started.
typedef struct capture {
    FILE *stream;
    char *text;
    size_t size;
} capture;

// The stream to print to. Without memory, the program ends as it does in arena_take.
FILE *capture_start(capture *words);

// Closes the stream; the capture can then be started again.
const char *capture_end(capture *words, arena *memory);

#endif
