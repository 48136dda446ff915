// Recognizes the dump that a new one may replace.
#include "earlier_dump.h"

#include <string.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "dump_names.h"

// The numbers are padded, so that the names sort.
const char *dump_folder_of(dump_layout layout, const char *root, size_t sample, arena *memory)
{
    if (layout.samples == 1) {
        return root;
    }
    const int digits = snprintf(NULL, 0, "%zu", layout.samples - 1);
    return arena_print(memory, "%s/sample-%0*zu", root, digits, sample);
}

const char *dump_file_of(dump_layout layout, const char *folder, size_t tensor, arena *memory)
{
    return arena_print(memory, "%s/tensor-%zu.%s", folder, tensor,
                       layout.format == TENSOR_RAW ? "bin" : tensor_format_name(layout.format));
}

// The tensors' files that one folder has. No dump writes the model's inputs, so those don't count.
typedef struct holding {
    const char *folder;
    dump_names names;
    size_t tensors;
    const char *first; // its path
} holding;

static bool is_input(const qx_graph *graph, size_t tensor)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if ((size_t)graph->inputs.values[i] == tensor) {
            return true;
        }
    }
    return false;
}

static bool survey(const qx_graph *graph, holding *held, arena *memory, problem *trouble)
{
    if (!dump_names_in(held->folder, memory, &held->names, trouble)) {
        return false;
    }
    for (size_t i = 0; i < held->names.count; i++) {
        const dump_name *name = &held->names.each[i];
        if (name->kind == DUMP_NAME_TENSOR && !is_input(graph, name->number) &&
            held->tensors++ == 0) {
            held->first = arena_print(memory, "%s/%s", held->folder, name->text);
        }
    }
    return true;
}

static tensor_format format_of(const char *path, arena *memory)
{
    tensor_name name;
    problem unused;
    return tensor_name_parse(strrchr(path, '/') + 1, memory, &name, &unused) &&
                   !tensor_format_is_archive(name.format)
               ? name.format
               : TENSOR_FORMAT_UNKNOWN;
}

static bool refuse(const dump_writer *dump, const char *found, problem *trouble)
{
    return PROBLEM(trouble,
                   "%s: holds what isn't one whole dump of this model, such as %s; a new dump "
                   "would mix with that or replace it (name another folder, or clear this one)",
                   dump->path, found);
}

// The folder must have a plain file for each layer's output, none an input, and no other tensor.
static bool check_sample(const dump_writer *dump, dump_layout layout, const holding *held,
                         arena *memory, problem *trouble)
{
    const qx_graph *graph = dump->run->graph;
    if (held->tensors != dump->run->results.count || layout.format == TENSOR_FORMAT_UNKNOWN) {
        return refuse(dump, held->first, trouble);
    }
    for (size_t i = 0; i < dump->run->results.count; i++) {
        const size_t index = (size_t)dump->run->results.values[i];
        const size_t bytes = qx_tensor_bytes(&graph->tensors[index].tensor);
        const char *path = dump_file_of(layout, held->folder, index, memory);
        struct stat status;
        if (lstat(path, &status) != 0) {
            return refuse(dump, held->first, trouble);
        }
        if (!S_ISREG(status.st_mode) ||
            (layout.format == TENSOR_RAW && (size_t)status.st_size != bytes)) {
            return refuse(dump, path, trouble);
        }
        if (!output_spares_inputs(path, trouble)) {
            return false;
        }
    }
    return true;
}

// Counts a subfolder into `earlier` if it has tensors.
static bool add_sample(const dump_writer *dump, const char *folder, dump_layout *earlier,
                       problem *trouble)
{
    struct stat status;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return refuse(dump, folder, trouble);
    }
    arena memory = {0};
    holding held = {.folder = folder};
    bool good = survey(dump->run->graph, &held, &memory, trouble);
    if (good && held.tensors != 0) {
        if (earlier->samples++ == 0) {
            earlier->format = format_of(held.first, &memory);
        }
        good = check_sample(dump, *earlier, &held, &memory, trouble);
    }
    arena_clear(&memory);
    return good;
}

static bool find_layout(const dump_writer *dump, dump_layout *earlier, arena *memory,
                        problem *trouble)
{
    holding top = {.folder = dump->path};
    if (!survey(dump->run->graph, &top, memory, trouble)) {
        return false;
    }
    const char **folders = (const char **)arena_take(memory, top.names.count, sizeof *folders);
    for (size_t i = 0; i < top.names.count; i++) {
        if (top.names.each[i].kind != DUMP_NAME_SAMPLE) {
            continue;
        }
        const char *folder = arena_print(memory, "%s/%s", dump->path, top.names.each[i].text);
        folders[earlier->samples] = folder;
        if (!add_sample(dump, folder, earlier, trouble)) {
            return false;
        }
    }
    for (size_t i = 0; i < earlier->samples; i++) {
        if (top.tensors != 0 ||
            strcmp(folders[i], dump_folder_of(*earlier, dump->path, i, memory)) != 0) {
            return refuse(dump, folders[i], trouble);
        }
    }
    if (top.tensors == 0) {
        return true;
    }
    *earlier = (dump_layout){format_of(top.first, memory), 1};
    return check_sample(dump, *earlier, &top, memory, trouble);
}

bool find_earlier_dump(const dump_writer *dump, dump_layout *earlier, problem *trouble)
{
    arena memory = {0};
    *earlier = (dump_layout){0};
    const bool good = find_layout(dump, earlier, &memory, trouble);
    arena_clear(&memory);
    return good;
}
