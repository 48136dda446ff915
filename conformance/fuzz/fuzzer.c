// What the fuzzers share.
#include "fuzzer.h"

#include <qexact/shape.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// One temporary file, rewritten for each input.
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

void touch_tensor(const qx_tensor *tensor)
{
    size_t bytes = 0;
    if (qx_byte_count(tensor->type, &tensor->shape, &bytes) != QX_OK) {
        abort();
    }
    for (size_t i = 0; i < bytes; i++) {
        (void)((const volatile uint8_t *)tensor->data)[i];
    }
}
