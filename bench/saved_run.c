// Reads an earlier run's JSON lines.
#include "saved_run.h"

#include <errno.h>
#include <string.h>

#define MAX_LINE_BYTES 1024
#define MAX_LINES 100000

void saved_run_add(json_t *run, json_t *line)
{
    const char *case_name = json_string_value(json_object_get(line, "case"));
    if (json_object_get(run, case_name) == NULL) {
        json_object_set_new(run, case_name, json_object());
    }
    json_object_set(json_object_get(run, case_name),
                    json_string_value(json_object_get(line, "port")), line);
}

static bool add_line(json_t *run, const char *text, problem *trouble)
{
    if (text[strspn(text, " \t\r\n")] == '\0') {
        return true;
    }
    json_t *line = json_loads(text, 0, NULL);
    if (json_number_value(json_object_get(line, "format")) > SAVED_RUN_FORMAT) {
        json_decref(line);
        return PROBLEM(trouble, "has a newer format than %d (update qexact)", SAVED_RUN_FORMAT);
    }
    const char *case_name = NULL;
    const char *port = NULL;
    double ns = 0;
    const bool good =
        line != NULL &&
        json_unpack(line, "{s:s,s:s,s:F}", "case", &case_name, "port", &port, "ns", &ns) == 0 &&
        ns > 0;
    if (good) {
        saved_run_add(run, line);
    }
    json_decref(line);
    return good ||
           PROBLEM(trouble,
                   "isn't a line that --save writes, with a case, a port and a time above 0");
}

static bool add_lines(json_t *run, FILE *stream, const char *path, problem *trouble)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char text[MAX_LINE_BYTES];
    for (size_t number = 1; fgets(text, sizeof text, stream) != NULL; number++) {
        const bool marked = number == 1 && strncmp(text, byte_order_mark, 3) == 0;
        if (number > MAX_LINES) {
            return PROBLEM(trouble, "%s: has more than %d lines", path, MAX_LINES);
        }
        if (!add_line(run, text + (marked ? 3 : 0), trouble)) {
            problem_locate(trouble, "%s:%zu", path, number);
            return false;
        }
    }
    return json_object_size(run) != 0 || PROBLEM(trouble, "%s: has no measurements", path);
}

json_t *saved_run_read(const char *path, problem *trouble)
{
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        problem_write(trouble, "%s: can't open: %s", path, strerror(errno));
        return NULL;
    }
    json_t *run = json_object();
    const bool good = add_lines(run, stream, path, trouble);
    fclose(stream);
    if (!good) {
        json_decref(run);
    }
    return good ? run : NULL;
}

double saved_ns(const json_t *run, const char *case_name, const char *port)
{
    const json_t *line = json_object_get(json_object_get(run, case_name), port);
    return json_number_value(json_object_get(line, "ns"));
}
