// A folder of files named tensor-<index>, or an archive of tensors so named.
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/device_dump.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "vectors/archive.h"
#include "vectors/tensor_file.h"

#define PREFIX "tensor-"
#define MAX_FILE_BYTES ((size_t)1 << 30)

// What follows "tensor-<index>" in the name, or NULL if it doesn't start so.
static const char *after_index(const char *name)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 ||
        !isdigit((unsigned char)name[strlen(PREFIX)])) {
        return NULL;
    }
    return name + strlen(PREFIX) + strspn(name + strlen(PREFIX), "0123456789");
}

// The model's tensor that a file or member of this name stands for.
static bool index_in(const char *name, const device_dump *dump, size_t *index, problem *trouble)
{
    const unsigned long long number = strtoull(name + strlen(PREFIX), NULL, 10);
    *index = (size_t)number;
    return number < dump->count ||
           PROBLEM(trouble, "the model has no such tensor (it has %zu)", dump->count);
}

static bool keep(device_dump *dump, size_t index, const qx_tensor *tensor, problem *trouble)
{
    if (dump->values[index] != NULL &&
        memcmp(dump->values[index], tensor->data, qx_tensor_bytes(tensor)) != 0) {
        return PROBLEM(trouble, "another file holds other values for tensor %zu", index);
    }
    dump->values[index] = tensor->data;
    return true;
}

// No ending or one; not a copy such as tensor-3.bin.orig or tensor-3.txt~.
static bool is_one_ending(const char *rest)
{
    if (*rest == '.') {
        do {
            rest++;
        } while (isalnum((unsigned char)*rest));
    }
    return *rest == '\0';
}

// Files with other names are none of its business.
static bool read_entry(const char *folder, const char *name, device_dump *dump, arena *memory,
                       problem *trouble)
{
    if (after_index(name) == NULL || !is_one_ending(after_index(name))) {
        return true;
    }
    const char *path = arena_print(memory, "%s/%s", folder, name);
    size_t index = 0;
    if (index_in(name, dump, &index, trouble)) {
        const qx_tensor *wanted = &dump->tensors[index];
        const tensor_request request = {.type = wanted->type, .shape = &wanted->shape};
        qx_tensor tensor;
        if (wanted->type == QX_ABSENT) {
            return true;
        }
        if (!tensor_load(path, &request, MAX_FILE_BYTES, memory, &tensor, trouble)) {
            return false;
        }
        if (keep(dump, index, &tensor, trouble)) {
            return true;
        }
    }
    problem_locate(trouble, "%s", path);
    return false;
}

static bool read_member(archive *opened, size_t member, device_dump *dump, arena *memory,
                        problem *trouble)
{
    const char *name = archive_name(opened, member);
    size_t index = 0;
    if (after_index(name) == NULL || *after_index(name) != '\0') {
        return true;
    }
    if (index_in(name, dump, &index, trouble)) {
        const qx_tensor *wanted = &dump->tensors[index];
        const tensor_request request = {.type = wanted->type, .shape = &wanted->shape};
        qx_tensor tensor;
        if (wanted->type == QX_ABSENT) {
            return true;
        }
        if (!archive_read(opened, member, MAX_FILE_BYTES, memory, &tensor, trouble)) {
            return false;
        }
        if (tensor_fit(&tensor, &request, memory, trouble) && keep(dump, index, &tensor, trouble)) {
            return true;
        }
    }
    problem_locate(trouble, "%s", name);
    return false;
}

static bool read_archive(const char *spelled, device_dump *dump, arena *memory, problem *trouble)
{
    tensor_source source;
    if (!tensor_source_open(&source, spelled, MAX_FILE_BYTES, memory, trouble)) {
        return false;
    }
    archive *opened =
        archive_open(source.stream,
                     source.name.format == TENSOR_NPZ ? ARCHIVE_NPZ : ARCHIVE_SAFETENSORS, trouble);
    bool good = opened != NULL;
    for (size_t i = 0; good && i < archive_count(opened); i++) {
        good = read_member(opened, i, dump, memory, trouble);
    }
    archive_close(opened);
    tensor_source_close(&source);
    if (!good) {
        problem_locate(trouble, "%s", source.name.path);
    }
    return good;
}

// Names as many bad files as the message has room for.
static bool read_folder(const char *folder, device_dump *dump, arena *memory, problem *trouble)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        return PROBLEM(trouble, "%s: can't open: %s", folder, strerror(errno));
    }
    const char *told = NULL;
    size_t untold = 0;
    for (int i = 0; i < count; i++) {
        if (!read_entry(folder, entries[i]->d_name, dump, memory, trouble)) {
            const char *more = arena_print(memory, "%s%s%s", told != NULL ? told : "",
                                           told != NULL ? "; " : "", trouble->text);
            const bool fits = told == NULL || strlen(more) < sizeof trouble->text / 2;
            told = fits ? more : told;
            untold += !fits;
        }
        free(entries[i]);
    }
    free((void *)entries);
    return told == NULL ||
           PROBLEM(trouble, "%s%s", told,
                   untold != 0 ? arena_print(memory, "; and %zu more files", untold) : "");
}

bool device_dump_read(const char *path, device_dump *dump, arena *memory, problem *trouble)
{
    dump->values = (void **)arena_take(memory, dump->count, sizeof *dump->values);
    struct stat status;
    const bool folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    tensor_name name;
    const bool archived = !folder && tensor_name_parse(path, memory, &name, trouble) &&
                          tensor_format_is_archive(name.format) && name.member == NULL;
    if (!(folder     ? read_folder
          : archived ? read_archive
                     : device_log_read)(path, dump, memory, trouble)) {
        return false;
    }
    for (size_t i = 0; i < dump->count; i++) {
        if (dump->values[i] != NULL) {
            return true;
        }
    }
    return PROBLEM(trouble, "%s: has no %s", path,
                   folder     ? "file named tensor-<index>.bin, or so with another ending"
                   : archived ? "tensor named tensor-<index>"
                              : "line such as \"tensor-17: 1 -2 3\"");
}
