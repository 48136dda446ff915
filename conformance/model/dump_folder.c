// A folder of tensor-<index>.bin and .npy files.
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/device_dump.h"
#include "conformance/samples.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "vectors/tensor_file.h"
#include "vectors/whole_file.h"

#define PREFIX "tensor-"
#define MAX_FILE_BYTES ((size_t)1 << 30)

static bool read_raw(const char *path, qx_tensor *tensor, arena *memory, problem *trouble)
{
    file_bytes file;
    if (!whole_file_read(path, MAX_FILE_BYTES, memory, &file, trouble)) {
        return false;
    }
    if (file.size != qx_tensor_bytes(tensor)) {
        return PROBLEM(trouble, "%s: has %zu bytes, but that tensor, %s %s, takes %zu", path,
                       file.size, qx_type_name(tensor->type), spell_shape(&tensor->shape).text,
                       qx_tensor_bytes(tensor));
    }
    tensor->data = file.data;
    swap_if_big_endian(tensor);
    return true;
}

static bool read_npy(const char *path, qx_tensor *tensor, arena *memory, problem *trouble)
{
    qx_tensor stored;
    if (!tensor_file_read(path, MAX_FILE_BYTES, memory, &stored, trouble)) {
        return false;
    }
    if (!shape_stands_for(&stored.shape, &tensor->shape)) {
        return PROBLEM(trouble, "%s: has shape %s, but that tensor is %s", path,
                       spell_shape(&stored.shape).text, spell_shape(&tensor->shape).text);
    }
    if (!tensor_restore_type(&stored, tensor->type, memory, trouble)) {
        problem_locate(trouble, "%s", path);
        return false;
    }
    tensor->data = stored.data;
    return true;
}

// Files with other names are none of its business.
static bool read_entry(const char *folder, const char *name, device_dump *dump, arena *memory,
                       problem *trouble)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) {
        return true;
    }
    const char *number = name + strlen(PREFIX);
    const char *ending = number + strspn(number, "0123456789");
    const bool raw = strcmp(ending, ".bin") == 0;
    if (ending == number || (!raw && strcmp(ending, ".npy") != 0)) {
        return true;
    }
    const char *path = arena_print(memory, "%s/%s", folder, name);
    const unsigned long long index = strtoull(number, NULL, 10);
    if (index >= dump->count) {
        return PROBLEM(trouble, "%s: the model has no such tensor (it has %zu)", path, dump->count);
    }
    qx_tensor tensor = dump->tensors[index];
    if (tensor.type == QX_ABSENT) {
        return true;
    }
    if (!(raw ? read_raw : read_npy)(path, &tensor, memory, trouble)) {
        return false;
    }
    if (dump->values[index] != NULL &&
        memcmp(dump->values[index], tensor.data, qx_tensor_bytes(&tensor)) != 0) {
        return PROBLEM(trouble, "%s: another file holds other values for tensor %llu", path, index);
    }
    dump->values[index] = tensor.data;
    return true;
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
    if (!(folder ? read_folder : device_log_read)(path, dump, memory, trouble)) {
        return false;
    }
    for (size_t i = 0; i < dump->count; i++) {
        if (dump->values[i] != NULL) {
            return true;
        }
    }
    return PROBLEM(trouble, "%s: has no %s", path,
                   folder ? "file named tensor-<index>.bin or tensor-<index>.npy"
                          : "line such as \"tensor-17: 1 -2 3\"");
}
