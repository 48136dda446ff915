// Writes every layer's output to a folder.
#include "conformance/dump_writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "conformance/output_folder.h"
#include "conformance/samples.h"

// A parent that can't be made shows when the folder itself can't.
static void make_parents(const char *path, arena *memory)
{
    for (const char *at = path; (at = strchr(at, '/')) != NULL && at[strspn(at, "/")] != '\0';
         at++) {
        (void)mkdir(arena_print(memory, "%.*s", (int)(at - path), path), 0777);
    }
}

bool dump_open(dump_writer *dump, const char *path, const inference *run, size_t samples,
               problem *trouble)
{
    struct stat status;
    *dump = (dump_writer){.path = path,
                          .existed = stat(path, &status) == 0 && S_ISDIR(status.st_mode),
                          .run = run,
                          .samples = samples};
    make_parents(path, run->memory);
    // Inside a folder that exists, the staged one is never committed: its files are moved out.
    dump->staged = output_folder_open(
        dump->existed ? arena_print(run->memory, "%s/.qx-dump", path) : path, trouble);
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

static const char *file_of(const char *folder, size_t tensor, arena *memory)
{
    return arena_print(memory, "%s/tensor-%zu.bin", folder, tensor);
}

static bool write_tensor(const char *path, qx_tensor tensor)
{
    FILE *stream = fopen(path, "wb");
    if (stream == NULL) {
        return false;
    }
    write_little_endian(stream, &tensor);
    const bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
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
        const char *path = file_of(staged, tensor, &memory);
        good =
            (moves ? rename(path, file_of(final, tensor, &memory)) == 0
                   : write_tensor(path, inference_tensor(dump->run, tensor))) ||
            PROBLEM(trouble, "%s: can't write tensor %zu: %s", dump->path, tensor, strerror(errno));
    }
    arena_clear(&memory);
    return good;
}

bool dump_sample(const dump_writer *dump, size_t sample, problem *trouble)
{
    output_folder_heed_signals();
    return each_file(dump, sample, false, trouble);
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
