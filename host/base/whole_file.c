// Reading all of a file into memory.
#include "base/whole_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define FIRST_ROOM 65536

// A regular file fits the first buffer; a pipe's grows with what arrives.
static bool read_stream(FILE *stream, size_t max_bytes, arena *memory, file_bytes *file,
                        problem *trouble)
{
    struct stat status;
    const bool regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    bool fits = !regular || (size_t)status.st_size <= max_bytes;
    arena held = {0};
    const char *so_far = "";
    size_t size = 0;
    for (size_t room = regular ? (size_t)status.st_size + 1 : FIRST_ROOM; fits; room *= 2) {
        room = room > max_bytes ? max_bytes + 1 : room;
        arena next = {0};
        char *buffer = memcpy(arena_take(&next, room, 1), so_far, size);
        arena_clear(&held);
        held = next;
        so_far = buffer;
        size += fread(buffer + size, 1, room - size, stream);
        fits = size <= max_bytes;
        if (size < room || feof(stream) || ferror(stream)) {
            *file = (file_bytes){arena_copy(memory, buffer, size + 1, 1), size};
            break;
        }
    }
    const int cause = errno;
    arena_clear(&held);
    if (!fits) {
        return PROBLEM(trouble, "is larger than the limit of %zu MiB", max_bytes >> 20);
    }
    return !ferror(stream) || PROBLEM(trouble, "can't read: %s", strerror(cause));
}

bool whole_file_read(const char *path, size_t max_bytes, arena *memory, file_bytes *file,
                     problem *trouble)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (stream == NULL) {
        return PROBLEM(trouble, "%s: can't open: %s", path, strerror(errno));
    }
    const bool good = read_stream(stream, max_bytes, memory, file, trouble);
    if (!good) {
        problem_locate(trouble, "%s", piped ? "standard input" : path);
    }
    if (!piped) {
        fclose(stream);
    }
    return good;
}
