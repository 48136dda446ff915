// Writes every layer's outputs to a folder.
#include "analysis/dump_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_folder.h"
#include "earlier_dump.h"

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
                          .layout = {name.prefixed ? name.format : TENSOR_RAW, samples},
                          .existed = is_folder(path),
                          .run = run};
    if (tensor_format_is_archive(dump->layout.format)) {
        return PROBLEM(trouble, "%s: a dump isn't written as archives (use npy:)", spelled);
    }
    if (!dump->existed) {
        return stage_new(dump, run->memory, trouble);
    }
    dump_layout earlier;
    if (!find_earlier_dump(dump, &earlier, trouble)) {
        return false;
    }
    // Inside a folder that exists, the staged one is never committed: its files are moved out.
    dump->staged = output_folder_open(arena_print(run->memory, "%s/.qx-dump", path), trouble);
    return dump->staged != NULL;
}

static bool cannot_write(const dump_writer *dump, size_t tensor, problem *trouble)
{
    return PROBLEM(trouble, "%s: can't write tensor %zu: %s", dump->path, tensor, strerror(errno));
}

static bool write_tensor(const dump_writer *dump, const char *path, size_t index, problem *trouble)
{
    const tensor_output output = {{.path = path, .format = dump->layout.format}, fopen(path, "wb")};
    if (output.stream == NULL) {
        return cannot_write(dump, index, trouble);
    }
    const qx_tensor tensor = inference_tensor(dump->run, index);
    const bool fits = tensor_output_write(&output, &tensor, trouble);
    const bool written = !ferror(output.stream);
    const bool closed = fclose(output.stream) == 0;
    return fits && ((written && closed) || cannot_write(dump, index, trouble));
}

bool dump_sample(const dump_writer *dump, size_t sample, problem *trouble)
{
    arena memory = {0};
    const char *folder = dump_folder_of(dump->layout, dump->staged, sample, &memory);
    (void)mkdir(folder, 0777);
    bool good = true;
    for (size_t i = 0; good && i < dump->run->results.count; i++) {
        const size_t tensor = (size_t)dump->run->results.values[i];
        good = write_tensor(dump, dump_file_of(dump->layout, folder, tensor, &memory), tensor,
                            trouble);
    }
    arena_clear(&memory);
    output_folder_heed_signals();
    return good;
}

// Moves all the files that it can. A sample's folder goes too, unless it holds something else.
static bool move_dump(const dump_writer *dump, dump_layout layout, const char *from, const char *to,
                      problem *trouble)
{
    bool good = true;
    for (size_t sample = 0; sample < layout.samples; sample++) {
        arena memory = {0};
        const char *source = dump_folder_of(layout, from, sample, &memory);
        const char *target = dump_folder_of(layout, to, sample, &memory);
        (void)mkdir(target, 0777);
        for (size_t i = 0; i < dump->run->results.count; i++) {
            const size_t tensor = (size_t)dump->run->results.values[i];
            if (rename(dump_file_of(layout, source, tensor, &memory),
                       dump_file_of(layout, target, tensor, &memory)) != 0) {
                good = cannot_write(dump, tensor, trouble);
            }
        }
        if (layout.samples > 1) {
            (void)rmdir(source);
        }
        arena_clear(&memory);
    }
    return good;
}

// All of the earlier dump leaves before any of the new one comes, so not even SIGKILL mixes them.
// It is set aside in the staged folder, and comes back if a move fails.
static bool replace_dump(const dump_writer *dump, problem *trouble)
{
    dump_layout earlier; // as it is now: another run may have finished meanwhile
    if (!find_earlier_dump(dump, &earlier, trouble)) {
        return false;
    }
    const char *aside = arena_print(dump->run->memory, "%s/earlier", dump->staged);
    (void)mkdir(aside, 0777);
    problem unused;
    if (move_dump(dump, earlier, dump->path, aside, trouble)) {
        if (move_dump(dump, dump->layout, dump->staged, dump->path, trouble)) {
            return true;
        }
        (void)move_dump(dump, dump->layout, dump->path, dump->staged, &unused);
    }
    (void)move_dump(dump, earlier, aside, dump->path, &unused);
    return false;
}

bool dump_commit(const dump_writer *dump, problem *trouble)
{
    if (!dump->existed) {
        return output_folder_commit(trouble);
    }
    const int folder = open(dump->path, O_RDONLY | O_CLOEXEC);
    if (folder < 0) {
        return PROBLEM(trouble, "%s: can't open: %s", dump->path, strerror(errno));
    }
    (void)flock(folder, LOCK_EX); // runs take turns, on the file systems that have locks
    output_folder_heed_signals();
    const bool good = replace_dump(dump, trouble);
    close(folder);
    return good;
}
