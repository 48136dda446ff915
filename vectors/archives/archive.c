// Archives of tensors, whatever their format: opening one, and finding a name in it.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats.h"
#include "vectors/nearest_name.h"

#define LISTED_NAMES 5

static const struct {
    bool (*check_start)(const unsigned char start[ARCHIVE_START_BYTES], problem *trouble);
    bool (*list)(archive *opened, problem *trouble);
    bool (*read)(archive *opened, size_t index, size_t max_bytes, arena *memory, qx_tensor *tensor,
                 problem *trouble);
} formats[] = {
    [ARCHIVE_SAFETENSORS] = {safetensors_check_start, safetensors_list, safetensors_read},
    [ARCHIVE_NPZ] = {npz_check_start, npz_list, npz_read},
};

// A file without a name. tmpfile would ignore TMPDIR, and a checkpoint may not fit in /tmp.
static FILE *open_temporary(const char *folder, arena *memory)
{
    char *path = arena_print(memory, "%s/qx-XXXXXX", folder);
    const int descriptor = mkstemp(path);
    if (descriptor < 0) {
        return NULL;
    }
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (file == NULL) {
        close(descriptor);
    }
    return file;
}

// Copies the `got` bytes of `start`, and then the rest of the stream.
static bool copy_to_temporary(archive *opened, const unsigned char *start, size_t got,
                              problem *trouble)
{
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && folder[0] != '\0' ? folder : P_tmpdir;
    opened->copy = open_temporary(folder, &opened->memory);
    unsigned char piece[1 << 16];
    memcpy(piece, start, got);
    while (opened->copy != NULL && got != 0 && fwrite(piece, 1, got, opened->copy) == got) {
        opened->file_bytes += got;
        if (opened->file_bytes > (uint64_t)ARCHIVE_MAX_PIPED_GIB << 30) {
            return PROBLEM(trouble, "is longer than the limit of %d GiB for a pipe (name a file)",
                           ARCHIVE_MAX_PIPED_GIB);
        }
        got = feof(opened->stream) ? 0 : fread(piece, 1, sizeof piece, opened->stream);
        if (ferror(opened->stream)) {
            return PROBLEM(trouble, "can't read: %s", strerror(errno));
        }
    }
    if (opened->copy == NULL || got != 0 || fflush(opened->copy) != 0) {
        return PROBLEM(trouble, "can't keep a copy in %.200s: %s (name a file, or set TMPDIR)",
                       folder, strerror(errno));
    }
    opened->stream = opened->copy;
    return true;
}

// Refuses a file of another kind from its first bytes, before a pipe is copied.
static bool take_stream(archive *opened, problem *trouble)
{
    struct stat status;
    const bool regular = fstat(fileno(opened->stream), &status) == 0 && S_ISREG(status.st_mode) &&
                         ftello(opened->stream) == 0;
    unsigned char start[ARCHIVE_START_BYTES] = {0};
    const size_t got = fread(start, 1, sizeof start, opened->stream);
    if (ferror(opened->stream)) {
        return PROBLEM(trouble, "can't read: %s", strerror(errno));
    }
    if (got == 0) {
        return PROBLEM(trouble, "is empty");
    }
    if (memcmp(start, "version https://", sizeof start) == 0) {
        return PROBLEM(trouble, "is a Git LFS pointer (fetch the file itself with git lfs pull)");
    }
    if (!formats[opened->format].check_start(start, trouble)) {
        return false;
    }
    if (!regular) {
        return copy_to_temporary(opened, start, got, trouble);
    }
    opened->file_bytes = (uint64_t)status.st_size;
    return true;
}

static bool number_names(archive *opened, problem *trouble)
{
    opened->numbers = json_object();
    for (size_t i = 0; i < opened->count; i++) {
        const char *name = opened->names[i];
        if (json_object_get(opened->numbers, name) != NULL) {
            return PROBLEM(trouble, "has two tensors named '%.200s'", name);
        }
        if (json_object_set_new_nocheck(opened->numbers, name, json_integer((json_int_t)i)) != 0) {
            return PROBLEM(trouble, "there is no memory for its list of tensors");
        }
    }
    return true;
}

archive *archive_open(FILE *stream, archive_format format, problem *trouble)
{
    arena memory = {0};
    archive *opened = arena_take(&memory, 1, sizeof *opened);
    *opened = (archive){.format = format, .memory = memory, .stream = stream};
    if (!take_stream(opened, trouble) || !formats[format].list(opened, trouble) ||
        !number_names(opened, trouble)) {
        archive_close(opened);
        return NULL;
    }
    return opened;
}

void archive_close(archive *opened)
{
    if (opened == NULL) {
        return;
    }
    if (opened->zip != NULL) {
        zip_discard(opened->zip);
    }
    if (opened->copy != NULL) {
        fclose(opened->copy);
    }
    json_decref(opened->header);
    json_decref(opened->numbers);
    arena memory = opened->memory; // which holds *opened
    arena_clear(&memory);
}

size_t archive_count(const archive *opened)
{
    return opened->count;
}

const char *archive_name(const archive *opened, size_t index)
{
    return opened->names[index];
}

bool archive_has(const archive *opened, const char *name, size_t *index)
{
    const json_t *number = json_object_get(opened->numbers, name);
    *index = (size_t)json_integer_value(number);
    return number != NULL;
}

// Such as "a, b, c, d, e and 7 more".
static const char *list_some(const archive *opened, arena *memory)
{
    const char *list = "";
    for (size_t i = 0; i < opened->count && i < LISTED_NAMES; i++) {
        list = arena_print(memory, "%s%s%.80s", list, i != 0 ? ", " : "", opened->names[i]);
    }
    return opened->count > LISTED_NAMES
               ? arena_print(memory, "%s and %zu more", list, opened->count - LISTED_NAMES)
               : list;
}

bool archive_find(const archive *opened, const char *name, size_t *index, problem *trouble)
{
    *index = 0;
    if (name != NULL ? archive_has(opened, name, index) : opened->count == 1) {
        return true;
    }
    if (opened->count == 0) {
        return PROBLEM(trouble, "holds no tensors");
    }
    arena memory = {0};
    const char *list = list_some(opened, &memory);
    const char *nearest =
        name != NULL ? nearest_name(name, &(qx_names){opened->names, opened->count}) : NULL;
    if (name == NULL) {
        problem_write(trouble, "holds %zu tensors; name one as FILE:TENSOR (there are: %s)",
                      opened->count, list);
    } else if (nearest != NULL) {
        problem_write(trouble, "has no tensor '%.160s'; did you mean '%.160s'? (there are: %s)",
                      name, nearest, list);
    } else {
        problem_write(trouble, "has no tensor '%.160s' (there are: %s)", name, list);
    }
    arena_clear(&memory);
    return false;
}

bool archive_read(archive *opened, size_t index, size_t max_bytes, arena *memory, qx_tensor *tensor,
                  problem *trouble)
{
    if (!formats[opened->format].read(opened, index, max_bytes, memory, tensor, trouble)) {
        problem_locate(trouble, "tensor '%.200s'", opened->names[index]);
        return false;
    }
    return true;
}

bool archive_read_named(FILE *stream, archive_format format, const char *name, size_t max_bytes,
                        arena *memory, qx_tensor *tensor, problem *trouble)
{
    archive *opened = archive_open(stream, format, trouble);
    size_t index = 0;
    const bool good = opened != NULL && archive_find(opened, name, &index, trouble) &&
                      archive_read(opened, index, max_bytes, memory, tensor, trouble);
    archive_close(opened);
    return good;
}
