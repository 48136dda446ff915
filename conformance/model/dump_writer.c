// Writes every layer's output to a folder.
#include "conformance/dump_writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "conformance/output_folder.h"

// How much of `path` names the first folder on the way that doesn't exist.
static size_t first_missing(const char *path, arena *memory)
{
    struct stat status;
    size_t length = 0;
    do {
        length += strspn(path + length, "/");
        length += strcspn(path + length, "/");
    } while (path[length] != '\0' &&
             stat(arena_print(memory, "%.*s", (int)length, path), &status) == 0);
    return length;
}

// Missing parents are staged with the folder, so that they too appear only at the commit.
static bool stage_new(dump_writer *dump, arena *memory, problem *trouble)
{
    const size_t length = first_missing(dump->path, memory);
    const char *rest = dump->path + length;
    const char *top =
        output_folder_open(arena_print(memory, "%.*s", (int)length, dump->path), trouble);
    if (top == NULL) {
        return false;
    }
    dump->staged = top;
    for (size_t end = 0; rest[end] != '\0';) {
        end += strspn(rest + end, "/");
        if (strncmp(rest + end, "..", 2) == 0 && strcspn(rest + end, "/") == 2) {
            return PROBLEM(trouble, "%s: can't write: %s", dump->path, strerror(ENOENT));
        }
        end += strcspn(rest + end, "/");
        dump->staged = arena_print(memory, "%s%.*s", top, (int)end, rest);
        if (mkdir(dump->staged, 0777) != 0 && errno != EEXIST) {
            return PROBLEM(trouble, "%s: can't write: %s", dump->path, strerror(errno));
        }
    }
    return true;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool dump_open(dump_writer *dump, const char *spelled, const inference *run, size_t samples,
               problem *trouble)
{
    tensor_name name = {0};
    if (!is_folder(spelled) && !tensor_name_parse(spelled, run->memory, &name, trouble)) {
        return false;
    }
    const char *path = name.prefixed ? strchr(spelled, ':') + 1 : spelled;
    *dump = (dump_writer){.path = path,
                          .format = name.prefixed ? name.format : TENSOR_RAW,
                          .existed = is_folder(path),
                          .run = run,
                          .samples = samples};
    if (tensor_format_is_archive(dump->format)) {
        return PROBLEM(trouble, "%s: a dump isn't written as archives (use npy:)", spelled);
    }
    if (!dump->existed) {
        return stage_new(dump, run->memory, trouble);
    }
    // Inside a folder that exists, the staged one is never committed: its files are moved out.
    dump->staged = output_folder_open(arena_print(run->memory, "%s/.qx-dump", path), trouble);
    return dump->staged != NULL;
}

// Made if it is missing. The numbers are padded, so that the names sort.
static const char *folder_of(const dump_writer *dump, const char *root, size_t sample,
                             arena *memory)
{
    if (dump->samples == 1) {
        return root;
    }
    const int digits = snprintf(NULL, 0, "%zu", dump->samples - 1);
    const char *folder = arena_print(memory, "%s/sample-%0*zu", root, digits, sample);
    (void)mkdir(folder, 0777);
    return folder;
}

static const char *file_of(const dump_writer *dump, const char *folder, size_t tensor,
                           arena *memory)
{
    return arena_print(memory, "%s/tensor-%zu.%s", folder, tensor,
                       dump->format == TENSOR_RAW ? "bin" : tensor_format_name(dump->format));
}

static bool cannot_write(const dump_writer *dump, size_t tensor, problem *trouble)
{
    return PROBLEM(trouble, "%s: can't write tensor %zu: %s", dump->path, tensor, strerror(errno));
}

static bool write_tensor(const dump_writer *dump, const char *path, size_t index, problem *trouble)
{
    const tensor_output output = {{.path = path, .format = dump->format}, fopen(path, "wb")};
    if (output.stream == NULL) {
        return cannot_write(dump, index, trouble);
    }
    const qx_tensor tensor = inference_tensor(dump->run, index);
    const bool fits = tensor_output_write(&output, &tensor, trouble);
    const bool written = !ferror(output.stream);
    const bool closed = fclose(output.stream) == 0;
    return fits && ((written && closed) || cannot_write(dump, index, trouble));
}

// Writes a sample's files, or moves them to their place.
static bool each_file(const dump_writer *dump, size_t sample, bool moves, problem *trouble)
{
    arena memory = {0};
    const char *staged = folder_of(dump, dump->staged, sample, &memory);
    const char *final = moves ? folder_of(dump, dump->path, sample, &memory) : NULL;
    bool good = true;
    for (size_t i = 0; good && i < dump->run->graph->node_count; i++) {
        const size_t tensor = dump->run->layers[i].result;
        const char *path = file_of(dump, staged, tensor, &memory);
        good = moves ? rename(path, file_of(dump, final, tensor, &memory)) == 0 ||
                           cannot_write(dump, tensor, trouble)
                     : write_tensor(dump, path, tensor, trouble);
    }
    arena_clear(&memory);
    return good;
}

bool dump_sample(const dump_writer *dump, size_t sample, problem *trouble)
{
    const bool good = each_file(dump, sample, false, trouble);
    output_folder_heed_signals();
    return good;
}

bool dump_commit(const dump_writer *dump, problem *trouble)
{
    if (!dump->existed) {
        return output_folder_commit(trouble);
    }
    output_folder_heed_signals();
    for (size_t sample = 0; sample < dump->samples; sample++) {
        if (!each_file(dump, sample, true, trouble)) {
            return false;
        }
    }
    return true;
}
