// Finds the shards of a checkpoint, and opens them as one archive.
#include "formats/shards.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "formats.h"
#include "formats/text_decoding.h"

#define INDEX_PATTERN "*.safetensors.index*.json" // a variant, such as .fp16, may follow "index"
#define FIRST_SHARD_PATTERN "*-00001-of-[0-9][0-9][0-9][0-9][0-9].safetensors"
#define SHARD_PATTERN "*-[0-9][0-9][0-9][0-9][0-9]-of-[0-9]*.safetensors"
#define SHARD_ENDING_BYTES strlen("00001-of-00003.safetensors")

static const char *base_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static const char *beside(const char *path, const char *name, arena *memory)
{
    return arena_print(memory, "%.*s%s", (int)(base_of(path) - path), path, name);
}

bool is_index_name(const char *path)
{
    return fnmatch(INDEX_PATTERN, base_of(path), 0) == 0;
}

// The N of NAME-00001-of-N.safetensors; 0 for another name.
static size_t shards_by_name(const char *path)
{
    const char *base = base_of(path);
    return fnmatch(SHARD_PATTERN, base, 0) == 0 ? strtoul(strrchr(base, '-') + 1, NULL, 10) : 0;
}

// For the caller to globfree.
static glob_t files_beside(const char *path, const char *pattern, arena *memory)
{
    char *escaped = arena_take(memory, 2 * strlen(path) + 1, 1);
    for (char *end = escaped; path != base_of(path); *end++ = *path++) {
        if (strchr("*?[\\", *path) != NULL) {
            *end++ = '\\';
        }
    }
    glob_t found = {0};
    (void)glob(arena_print(memory, "%s%s", escaped, pattern), 0, NULL, &found);
    return found;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool follow_checkpoint_folder(tensor_name *name, arena *memory, problem *trouble)
{
    struct stat status;
    const char *colon = stat(name->path, &status) != 0 ? strchr(name->path, ':') : NULL;
    const char *folder = colon != NULL
                             ? arena_print(memory, "%.*s", (int)(colon - name->path), name->path)
                             : name->path;
    if (!is_folder(folder)) {
        return true;
    }
    const char *inside = arena_print(memory, "%s%s", folder, *base_of(folder) != '\0' ? "/" : "");
    glob_t found = files_beside(inside, INDEX_PATTERN, memory);
    if (found.gl_pathc == 0) {
        globfree(&found);
        found = files_beside(inside, FIRST_SHARD_PATTERN, memory);
    }
    const size_t count = found.gl_pathc;
    if (count == 1) {
        *name = (tensor_name){.path = arena_print(memory, "%s", found.gl_pathv[0]),
                              .member = colon != NULL ? colon + 1 : name->member,
                              .format = TENSOR_SAFETENSORS,
                              .sharded = true};
    } else if (count == 0) {
        problem_write(trouble, "%s: Is a directory, without a sharded checkpoint (name a file)",
                      folder);
    } else {
        problem_write(trouble, "%s: holds %zu sharded checkpoints; name an index, such as %s",
                      folder, count, found.gl_pathv[0]);
    }
    globfree(&found);
    return count == 1;
}

// An object of the shards' names, in the order of first mention, for the caller to json_decref.
// `*index` is set in any case, and is the caller's too.
static json_t *list_by_index(const char *path, json_t **index, problem *trouble)
{
    struct stat status;
    *index = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > (off_t)ARCHIVE_MAX_HEADER_MIB << 20) {
        problem_write(trouble, "an index must be a file of up to %d MiB, beside its shards",
                      ARCHIVE_MAX_HEADER_MIB);
        return NULL;
    }
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        problem_write(trouble, "can't open: %s", strerror(errno));
        return NULL;
    }
    arena memory = {0};
    FILE *text = text_decode_stream(stream, &memory, trouble);
    json_error_t error;
    *index = text != NULL ? json_loadf(text, JSON_REJECT_DUPLICATES, &error) : NULL;
    if (text != NULL) {
        fclose(text);
    }
    if (text != NULL && *index == NULL) {
        problem_write(trouble, "is bad JSON on line %d: %s", error.line, error.text);
    }
    fclose(stream);
    arena_clear(&memory);
    if (*index == NULL) {
        return NULL;
    }
    json_t *map = json_object_get(*index, "weight_map");
    json_t *files = json_object();
    bool good = json_object_size(map) != 0;
    const char *tensor = NULL;
    json_t *value = NULL;
    json_object_foreach(map, tensor, value)
    {
        const char *file = json_string_value(value);
        good = good && file != NULL && file[0] != '/' && strstr(file, "../") == NULL &&
               json_object_set_new(files, file, json_null()) == 0;
    }
    if (!good) {
        problem_write(trouble, "needs a \"weight_map\" from tensors to files within its folder");
        json_decref(files);
        return NULL;
    }
    return files;
}

static json_t *list_by_name(const char *first, arena *memory)
{
    const char *base = base_of(first);
    const size_t count = shards_by_name(first);
    json_t *files = json_object();
    for (size_t i = 1; i <= count || i == 1; i++) {
        json_object_set_new_nocheck(files,
                                    arena_print(memory, "%.*s%05zu-of-%05zu.safetensors",
                                                (int)(strlen(base) - SHARD_ENDING_BYTES), base, i,
                                                count),
                                    json_null());
    }
    return files;
}

bool check_whole_checkpoint(const char *path, problem *trouble)
{
    arena memory = {0};
    glob_t found = files_beside(path, INDEX_PATTERN, &memory);
    size_t shards = shards_by_name(path);
    const char *whole = "its index, or the folder of its shards";
    for (size_t i = 0; i < found.gl_pathc; i++) {
        json_t *index = NULL;
        json_t *files = list_by_index(found.gl_pathv[i], &index, trouble);
        if (json_object_get(files, base_of(path)) != NULL) {
            shards = json_object_size(files) > shards ? json_object_size(files) : shards;
            whole = found.gl_pathv[i];
        }
        json_decref(files);
        json_decref(index);
    }
    problem_write(trouble,
                  "%s: is one of the %zu shards of a checkpoint; to convert them all, give %s (or "
                  "name one tensor as FILE:TENSOR)",
                  path, shards, whole);
    globfree(&found);
    arena_clear(&memory);
    return shards <= 1;
}

// A key whose value differs from an earlier shard's is kept as SHARD:KEY.
static bool merge_metadata(archive *whole, const archive *shard, const char *file)
{
    json_t *own = json_object_get(shard->header, SAFETENSORS_METADATA);
    bool failed = false;
    if (json_is_object(own) && json_object_get(whole->header, SAFETENSORS_METADATA) == NULL) {
        failed = json_object_set_new(whole->header, SAFETENSORS_METADATA, json_object()) != 0;
    }
    json_t *merged = json_object_get(whole->header, SAFETENSORS_METADATA);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(own, key, value)
    {
        const char *name = key;
        while (json_object_get(merged, name) != NULL &&
               !json_equal(json_object_get(merged, name), value)) {
            name = arena_print(&whole->memory, "%s:%s", file, name);
        }
        failed |= json_object_set(merged, name, value) != 0;
    }
    return !failed;
}

static bool add_shard(archive *whole, const char *path, const char *file, problem *trouble)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return PROBLEM(trouble, "is not a regular file");
    }
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        return PROBLEM(trouble, "can't open: %s", strerror(errno));
    }
    output_protect(path);
    archive *shard = archive_open(stream, ARCHIVE_SAFETENSORS, trouble);
    if (shard == NULL) {
        fclose(stream);
        return false;
    }
    whole->shards[whole->shard_count++] = shard;
    whole->count += shard->count;
    if (whole->count > ARCHIVE_MAX_TENSORS) {
        return PROBLEM(trouble, "brings the tensors above the limit of %d", ARCHIVE_MAX_TENSORS);
    }
    return merge_metadata(whole, shard, file) || PROBLEM(trouble, "there is no memory for it");
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// In the order of their names. `only` may be NULL.
static bool add_shards(archive *whole, const char *path, json_t *files, const char *only,
                       problem *trouble)
{
    if (json_object_size(files) > SHARDS_MAX) {
        return PROBLEM(trouble, "has more shards than the limit of %d", SHARDS_MAX);
    }
    const char *names[SHARDS_MAX];
    size_t count = 0;
    const char *file = NULL;
    json_t *value = NULL;
    json_object_foreach(files, file, value)
    {
        if (only == NULL || strcmp(only, file) == 0) {
            names[count++] = file;
        }
    }
    qsort((void *)names, count, sizeof *names, by_text);
    whole->shards = (archive **)arena_take(&whole->memory, count, sizeof(archive *));
    for (size_t i = 0; i < count; i++) {
        if (!add_shard(whole, beside(path, names[i], &whole->memory), names[i], trouble)) {
            problem_locate(trouble, "shard %s", names[i]);
            return false;
        }
    }
    return true;
}

// Tensors that the index doesn't list are taken too, such as scales that were added to a shard.
static bool gather_entries(archive *whole, problem *trouble)
{
    whole->entries = arena_take(&whole->memory, whole->count, sizeof *whole->entries);
    whole->names = (const char **)arena_take(&whole->memory, whole->count, sizeof *whole->names);
    size_t count = 0;
    for (size_t s = 0; s < whole->shard_count; s++) {
        for (size_t i = 0; i < whole->shards[s]->count; i++, count++) {
            whole->entries[count] = whole->shards[s]->entries[i];
            whole->names[count] = whole->shards[s]->names[i];
        }
    }
    return archive_number_names(whole, trouble);
}

static bool check_listed(const archive *whole, json_t *map, problem *trouble)
{
    const char *tensor = NULL;
    json_t *file = NULL;
    json_object_foreach(map, tensor, file)
    {
        size_t index = 0;
        if (!archive_has(whole, tensor, &index)) {
            return PROBLEM(trouble, "lists a tensor '%.200s', but shard %.200s lacks it", tensor,
                           json_string_value(file));
        }
    }
    return true;
}

archive *archive_open_source(const tensor_source *source, problem *trouble)
{
    const tensor_name *name = &source->name;
    if (!name->sharded) {
        return archive_open(source->stream,
                            name->format == TENSOR_NPZ ? ARCHIVE_NPZ : ARCHIVE_SAFETENSORS,
                            trouble);
    }
    archive *whole = archive_new(NULL, ARCHIVE_SAFETENSORS);
    whole->header = json_object();
    json_t *index = NULL;
    json_t *files = fnmatch(FIRST_SHARD_PATTERN, base_of(name->path), 0) == 0
                        ? list_by_name(name->path, &whole->memory)
                        : list_by_index(name->path, &index, trouble);
    json_t *map = json_object_get(index, "weight_map");
    const char *only =
        name->member != NULL ? json_string_value(json_object_get(map, name->member)) : NULL;
    const bool good = files != NULL && add_shards(whole, name->path, files, only, trouble) &&
                      gather_entries(whole, trouble) &&
                      (only != NULL || check_listed(whole, map, trouble));
    json_decref(files);
    json_decref(index);
    if (!good) {
        archive_close(whole);
        return NULL;
    }
    return whole;
}
