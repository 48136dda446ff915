// Turns a run's JSON lines into what the charts are drawn from.
#include "charts.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "drawing.h"

#define MAX_CHARTED_CASES 2000

// Times and work beyond this, or below its inverse, can't have been measured.
static const double largest_figure = 1e15;

typedef struct port_list {
    size_t count;
    const char *names[MAX_ENTRANTS];
} port_list;

// These keep their shapes and colours from run to run.
static const port_list usual_ports = {
    9,
    {OWN_PORT, "xnnpack", "onednn", "naive", "scalar", "gemmlowp", "memory", PEAK_PORT, "sgemm"}};

static FILE *open_chart(const char *path, problem *trouble)
{
    static const char *const chart[] = {"<svgxmlns='http://www.w3.org/2000/svg'role='img'width=*</"
                                        "title><style>/\\*Thelookofthecharts.*",
                                        NULL};
    return output_spares_inputs(path, trouble) && output_replaces_only_report(path, chart, trouble)
               ? output_open(path, trouble)
               : NULL;
}

bool charts_open(chart_files *files, const char *folder, problem *trouble)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        return PROBLEM(trouble, "--svg %s: can't make the folder: %s", folder, strerror(errno));
    }
    files->ratios = open_chart(arena_print(&files->paths, "%s/ratios.svg", folder), trouble);
    files->throughput =
        files->ratios != NULL
            ? open_chart(arena_print(&files->paths, "%s/throughput.svg", folder), trouble)
            : NULL;
    return files->throughput != NULL;
}

// MAX_ENTRANTS if the list is full.
static size_t style_of(port_list *ports, const char *name)
{
    size_t style = 0;
    while (style < ports->count && strcmp(ports->names[style], name) != 0) {
        style++;
    }
    if (style == ports->count && style < MAX_ENTRANTS) {
        ports->names[ports->count++] = name;
    }
    return style;
}

static bool is_plausible(double figure)
{
    return figure >= 1 / largest_figure && figure <= largest_figure;
}

static bool read_timing(timed_case *which, json_t *line, port_list *ports, problem *trouble)
{
    timing row = {0};
    const char *yardstick = NULL;
    double size = 0;
    double differing = -1;
    if (json_unpack(line, "{s:s,s:F,s:F,s:s,s:s,s?F,s?F}", "port", &row.port, "ns", &row.ns, "work",
                    &which->work, "unit", &which->unit, "yardstick", &yardstick, "size", &size,
                    "differing", &differing) != 0 ||
        !is_plausible(row.ns) || !is_plausible(which->work) || size < 0 || size > INT32_MAX) {
        return PROBLEM(trouble, "a line lacks a plausible time, work, unit or yardstick; "
                                "make the run again with --save");
    }
    const bool is_yardstick = strcmp(row.port, yardstick) == 0;
    // The reference is so slow that it would squeeze all the others together.
    if (strcmp(row.port, "ref") == 0 && !is_yardstick) {
        return true;
    }
    row.style = style_of(ports, row.port);
    if (row.style == MAX_ENTRANTS) {
        return PROBLEM(trouble, "a chart has no room for port %s", row.port);
    }
    row.computes = differing >= 0;
    row.inexact = differing > 0;
    which->size = (size_t)size;
    which->yardstick = is_yardstick ? &which->of[which->count] : which->yardstick;
    which->of[which->count++] = row;
    return true;
}

static bool read_case(timed_case *which, json_t *lines, port_list *ports, problem *trouble)
{
    for (void *at = json_object_iter(lines); at != NULL; at = json_object_iter_next(lines, at)) {
        if (!read_timing(which, json_object_iter_value(at), ports, trouble)) {
            return false;
        }
    }
    return which->yardstick != NULL || PROBLEM(trouble, "its yardstick has no line");
}

static bool read_cases(timed_case *cases, size_t *count, json_t *run, const char *filter,
                       problem *trouble)
{
    port_list ports = usual_ports;
    for (void *at = json_object_iter(run); at != NULL; at = json_object_iter_next(run, at)) {
        const char *name = json_object_iter_key(at);
        if (strstr(name, filter) == NULL) {
            continue;
        }
        if (*count == MAX_CHARTED_CASES) {
            return PROBLEM(trouble, "a chart takes at most %d cases (see --filter)",
                           MAX_CHARTED_CASES);
        }
        timed_case *which = &cases[(*count)++];
        which->name = name;
        if (!read_case(which, json_object_iter_value(at), &ports, trouble)) {
            problem_locate(trouble, "%s", name);
            return false;
        }
    }
    return *count != 0 || PROBLEM(trouble, "--filter %s: no case has this in its name", filter);
}

bool charts_draw(const chart_files *files, json_t *run, const char *filter, problem *trouble)
{
    arena memory = {0};
    timed_case *cases = arena_take(&memory, MAX_CHARTED_CASES, sizeof *cases);
    size_t count = 0;
    const bool good = read_cases(cases, &count, run, filter, trouble);
    if (good) {
        draw_ratios(files->ratios, cases, count);
        draw_throughput(files->throughput, cases, count);
    }
    arena_clear(&memory);
    return good;
}
