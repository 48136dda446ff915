// Archives of tensors, whatever their format: opening one, and finding a name in it.
#include <errno.h>
#include <string.h>

#include "base/suggestion.h"
#include "formats.h"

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

static bool check_start(archive *opened, problem *trouble)
{
    const off_t size = fseeko(opened->stream, 0, SEEK_END) == 0 ? ftello(opened->stream) : -1;
    unsigned char start[ARCHIVE_START_BYTES] = {0};
    if (size < 0 || fseeko(opened->stream, 0, SEEK_SET) != 0 ||
        (fread(start, 1, sizeof start, opened->stream) < sizeof start && ferror(opened->stream))) {
        return PROBLEM(trouble, "can't read: %s", strerror(errno));
    }
    opened->file_bytes = (uint64_t)size;
    if (size == 0) {
        return PROBLEM(trouble, "is empty");
    }
    if (memcmp(start, "version https://", sizeof start) == 0) {
        return PROBLEM(trouble, "is a Git LFS pointer (fetch the file itself with git lfs pull)");
    }
    return formats[opened->format].check_start(start, trouble);
}

bool archive_number_names(archive *opened, problem *trouble)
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

archive *archive_new(FILE *stream, archive_format format)
{
    arena memory = {0};
    archive *opened = arena_take(&memory, 1, sizeof *opened);
    *opened = (archive){.format = format, .memory = memory, .stream = stream};
    return opened;
}

archive *archive_open(FILE *stream, archive_format format, problem *trouble)
{
    archive *opened = archive_new(stream, format);
    if (!check_start(opened, trouble) || !formats[format].list(opened, trouble) ||
        !archive_number_names(opened, trouble)) {
        archive_close(opened);
        return NULL;
    }
    return opened;
}

static void release(archive *opened)
{
    if (opened->zip != NULL) {
        zip_discard(opened->zip);
    }
    json_decref(opened->header);
    json_decref(opened->numbers);
    arena memory = opened->memory; // which holds *opened
    arena_clear(&memory);
}

void archive_close(archive *opened)
{
    if (opened == NULL) {
        return;
    }
    for (size_t i = 0; i < opened->shard_count; i++) {
        fclose(opened->shards[i]->stream);
        release(opened->shards[i]);
    }
    release(opened);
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
