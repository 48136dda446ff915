// Reading all of a file into memory.
#ifndef BASE_WHOLE_FILE_H
#define BASE_WHOLE_FILE_H

#include "base/arena.h"
#include "base/problem.h"

typedef struct file_bytes {
    char *data; // aligned for any type, and followed by a zero byte
    size_t size;
} file_bytes;

// "-" is standard input. False, with the file and cause in `trouble`, if it can't be read or holds
// more than `max_bytes`, a whole number of MiB.
bool whole_file_read(const char *path, size_t max_bytes, arena *memory, file_bytes *file,
                     problem *trouble);

#endif
