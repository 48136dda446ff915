// One temporary file, rewritten for each input.
#include "fuzzer.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *path_holding(const uint8_t *bytes, size_t size)
{
    static FILE *file;
    static char path[32];
    if (file == NULL) {
        file = tmpfile();
    }
    if (file == NULL || pwrite(fileno(file), bytes, size, 0) != (ssize_t)size ||
        ftruncate(fileno(file), (off_t)size) != 0) {
        abort();
    }
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    return path;
}
