// What the name of a tensor file says: [FORMAT:]PATH[:TENSOR].
#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/suggestion.h"
#include "core/elements.h"
#include "formats/tensor_file.h"

static const char *const format_words[] = {
    [TENSOR_NPY] = "npy", [TENSOR_RAW] = "raw",
    [TENSOR_CSV] = "csv", [TENSOR_TXT] = "txt",
    [TENSOR_C] = "c",     [TENSOR_HEX] = "hex",
    [TENSOR_NPZ] = "npz", [TENSOR_SAFETENSORS] = "safetensors",
};
static const qx_names format_names = {format_words, QX_COUNT_OF(format_words)};

// Beside the formats' own names, and the types', which mean raw.
static const struct {
    const char *ending;
    tensor_format format;
} other_endings[] = {
    {"bin", TENSOR_RAW}, {"tsv", TENSOR_TXT},  {"log", TENSOR_TXT},  {"h", TENSOR_C},
    {"cc", TENSOR_C},    {"cpp", TENSOR_C},    {"hpp", TENSOR_C},    {"inc", TENSOR_C},
    {"mem", TENSOR_HEX}, {"memh", TENSOR_HEX}, {"vmem", TENSOR_HEX},
};

const char *tensor_format_name(tensor_format format)
{
    return qx_name_of(&format_names, (int32_t)format);
}

bool tensor_format_is_archive(tensor_format format)
{
    return format == TENSOR_NPZ || format == TENSOR_SAFETENSORS;
}

bool tensor_format_is_text(tensor_format format)
{
    return format == TENSOR_CSV || format == TENSOR_TXT || format == TENSOR_C ||
           format == TENSOR_HEX;
}

static int32_t value_in_any_case(const qx_names *names, const char *word)
{
    for (size_t i = 0; i < names->count; i++) {
        if (strcasecmp(names->names[i], word) == 0) {
            return (int32_t)i;
        }
    }
    return -1;
}

static tensor_name by_ending(const char *path)
{
    tensor_name name = {.path = path, .format = TENSOR_FORMAT_UNKNOWN};
    const char *dot = strrchr(path, '.');
    const char *ending = dot != NULL ? dot + 1 : "";
    const int32_t format = value_in_any_case(&format_names, ending);
    const int32_t type = value_in_any_case(&qx_type_names, ending);
    if (format >= 0) {
        name.format = (tensor_format)format;
    } else if (type > QX_ABSENT) {
        name.format = TENSOR_RAW;
        name.type = (qx_type)type;
    }
    for (size_t i = 0; i < QX_COUNT_OF(other_endings); i++) {
        if (strcasecmp(other_endings[i].ending, ending) == 0) {
            name.format = other_endings[i].format;
        }
    }
    return name;
}

static bool is_file(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
}

static bool has_folder(const char *path, arena *memory)
{
    const char *slash = strrchr(path, '/');
    struct stat status;
    return slash != NULL &&
           stat(arena_print(memory, "%.*s", (int)(slash + 1 - path), path), &status) == 0;
}

// Names of tensors have colons and slashes too, so the path ends at the first colon where it can.
static tensor_name split_member(const char *text, arena *memory)
{
    for (const char *colon = is_file(text) ? NULL : strchr(text, ':'); colon != NULL;
         colon = strchr(colon + 1, ':')) {
        tensor_name name = by_ending(arena_print(memory, "%.*s", (int)(colon - text), text));
        const bool in_folder = strchr(colon, '/') != NULL && has_folder(text, memory);
        if (is_file(name.path) || (name.format != TENSOR_FORMAT_UNKNOWN && !in_folder)) {
            name.member = colon + 1;
            return name;
        }
    }
    return by_ending(text);
}

bool tensor_name_parse(const char *spelled, arena *memory, tensor_name *name, problem *trouble)
{
    *name = split_member(spelled, memory);
    size_t letters = 0;
    while (isalpha((unsigned char)spelled[letters])) {
        letters++;
    }
    if (letters == 0 || spelled[letters] != ':' || is_file(spelled) ||
        has_folder(spelled, memory)) {
        return true;
    }
    const char *word = arena_print(memory, "%.*s", (int)letters, spelled);
    const int32_t format = value_in_any_case(&format_names, word);
    struct stat status;
    if (format < 0 && stat(word, &status) == 0) {
        return true;
    }
    if (format < 0) {
        problem_unknown(trouble, "format", word, &format_names);
        problem_locate(trouble, "%s", spelled);
        return false;
    }
    *name = split_member(spelled + letters + 1, memory);
    name->format = (tensor_format)format;
    name->prefixed = true;
    return name->path[0] != '\0' ||
           PROBLEM(trouble, "%s: a path must follow the format, or - for a pipe", spelled);
}
