// Streaming a vector file's cases.
#include <errno.h>

#include "json_case.h"
#include "json_line.h"
#include "text/json_objects.h"
#include "vectors/jsonl.h"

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
        json_t *object = json_parse_lines(objects->text, objects->length, &objects->line, trouble);
        const bool good = object != NULL && json_to_case(object, &reading);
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
