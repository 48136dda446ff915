// Streaming a vector file's cases.
#include <errno.h>
#include <sys/stat.h>

#include "formats/json_objects.h"
#include "json_case.h"
#include "vectors/json_keys.h"
#include "vectors/json_line.h"
#include "vectors/jsonl.h"

#define LONG_LINE_BYTES ((size_t)1 << 20)

// Names the bad keys of later cases too, so that one run shows all. A pipe may never end.
static bool check_keys(const json_t *object, object_reader *objects, problem *trouble)
{
    key_faults faults = {0};
    json_find_key_faults(object, &faults);
    if (faults.count == 0) {
        return true;
    }
    const size_t first_line = objects->line;
    struct stat status;
    const bool ends = fstat(fileno(objects->lines.stream), &status) == 0 && S_ISREG(status.st_mode);
    while (ends && !faults.full && object_next(objects, trouble) && objects->text != NULL) {
        faults.line = objects->line;
        json_t *later = json_parse_lines(objects->text, &objects->line, trouble);
        json_find_key_faults(later, &faults);
        json_decref(later);
    }
    objects->line = first_line;
    return PROBLEM(trouble, "%s", faults.listed.text);
}

// The text takes several times the tensors' memory, and whoever gets the case needs room too.
static void release_long_line(object_reader *objects)
{
    if (objects->length > LONG_LINE_BYTES && (objects->rest == NULL || *objects->rest == '\0')) {
        objects->rest = NULL;
        line_release(&objects->lines);
    }
}

static bool read_cases(object_reader *objects, const char *folder, data_demand demand,
                       case_sink sink, void *user, problem *trouble)
{
    for (bool wanted = true; wanted;) {
        if (!object_next(objects, trouble)) {
            return false;
        }
        if (objects->text == NULL) {
            break;
        }
        arena memory = {0};
        vector_case vector;
        const case_reading reading = {&vector, folder, &memory, trouble, demand};
        json_t *object = json_parse_lines(objects->text, &objects->line, trouble);
        const bool good = object != NULL && check_keys(object, objects, trouble) &&
                          json_to_case(object, &reading);
        release_long_line(objects);
        wanted = good && sink(user, &vector);
        json_decref(object);
        arena_clear(&memory);
        if (!good) {
            return false;
        }
    }
    return true;
}

static bool read_path(const char *path, data_demand demand, case_sink sink, void *user,
                      problem *trouble)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (stream == NULL) {
        return PROBLEM(trouble, "%s: can't open: %s", path, strerror(errno));
    }
    arena memory = {0};
    const char *slash = strrchr(path, '/');
    const char *folder =
        arena_print(&memory, "%.*s", slash != NULL ? (int)(slash + 1 - path) : 0, path);
    object_reader objects = {.lines.stream = stream};
    const bool good = read_cases(&objects, folder, demand, sink, user, trouble);
    if (!good) {
        problem_locate(trouble, "%s:%zu", piped ? "standard input" : path, objects.line);
    }
    object_reader_free(&objects);
    arena_clear(&memory);
    if (!piped) {
        fclose(stream);
    }
    return good;
}

bool jsonl_read_file(const char *path, case_sink sink, void *user, problem *trouble)
{
    return read_path(path, DATA_EVERYWHERE, sink, user, trouble);
}

bool jsonl_read_calls(const char *path, bool needs_input_data, case_sink sink, void *user,
                      problem *trouble)
{
    return read_path(path, needs_input_data ? DATA_IN_INPUTS : DATA_NOWHERE, sink, user, trouble);
}
