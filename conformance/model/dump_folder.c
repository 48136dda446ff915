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

// A file or a member of an archive, and the model's tensor that it stands for.
typedef struct dumped {
    const char *label; // for messages
    size_t index;
    tensor_request request;
} dumped;

static bool look_up(const char *name, const device_dump *dump, dumped *found, problem *trouble)
{
    const unsigned long long number = strtoull(name + strlen(PREFIX), NULL, 10);
    if (number >= dump->count) {
        return PROBLEM(trouble, "%s: the model has no such tensor (it has %zu)", found->label,
                       dump->count);
    }
    found->index = (size_t)number;
    found->request =
        (tensor_request){.type = dump->tensors[number].type, .shape = &dump->tensors[number].shape};
    return true;
}

static bool keep(device_dump *dump, const dumped *found, qx_tensor *tensor, arena *memory,
                 problem *trouble)
{
    if (!tensor_fit(tensor, &found->request, memory, trouble)) {
        problem_locate(trouble, "%s", found->label);
        return false;
    }
    void **kept = &dump->values[found->index];
    if (*kept != NULL && memcmp(*kept, tensor->data, qx_tensor_bytes(tensor)) != 0) {
        return PROBLEM(trouble, "%s: another file holds other values for tensor %zu", found->label,
                       found->index);
    }
    *kept = tensor->data;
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
    dumped file = {.label = arena_print(memory, "%s/%s", folder, name)};
    qx_tensor tensor;
    return look_up(name, dump, &file, trouble) &&
           (file.request.type == QX_ABSENT ||
            (tensor_load(file.label, &file.request, MAX_FILE_BYTES, memory, &tensor, trouble) &&
             keep(dump, &file, &tensor, memory, trouble)));
}

static bool read_member(archive *opened, size_t number, device_dump *dump, arena *memory,
                        problem *trouble)
{
    dumped member = {.label = archive_name(opened, number)};
    if (after_index(member.label) == NULL || *after_index(member.label) != '\0') {
        return true;
    }
    qx_tensor tensor;
    return look_up(member.label, dump, &member, trouble) &&
           (member.request.type == QX_ABSENT ||
            (archive_read(opened, number, MAX_FILE_BYTES, memory, &tensor, trouble) &&
             keep(dump, &member, &tensor, memory, trouble)));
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
