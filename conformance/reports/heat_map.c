// Folds a tensor's differences into small grids. A cell keeps the largest difference and every sign
// among its elements, and never an average, so a lone one shows in a tensor of any size.
#include "reports/heat_map.h"

#include <assert.h>
#include <inttypes.h>

#include "base/markup.h"
#include "formats/tensor_file.h"

#define MAX_CELLS 32 // on a side: a phone's width then leaves room for each cell's sign
#define LEVELS 3

enum {
    TOO_HIGH = 1,
    TOO_LOW = 2,
    SIGNS = 4 // their combinations
};

// The glyphs are paths from the corner of a cell of 10 by 10.
static const struct {
    const char *name;
    const char *meaning;
    const char *glyph;
} signs[SIGNS] = {
    [TOO_HIGH] = {"high", "too high", "m2 5h6m-3-3v6"},
    [TOO_LOW] = {"low", "too low", "m2 5h6"},
    [TOO_HIGH | TOO_LOW] = {"both", "both ways", "m3 3l4 4m0-4l-4 4"},
};

// An element is at `element / stride % length` on it.
typedef struct axis {
    const char *name;
    size_t stride;
    size_t length;
    size_t span;       // of those places, in one cell
    size_t label_unit; // what one place counts for in a label
} axis;

typedef struct cell {
    uint64_t widest;
    unsigned signs;
    bool filled; // some element falls in it
} cell;

typedef struct grid {
    axis down;
    axis across;
    cell cells[MAX_CELLS][MAX_CELLS];
} grid;

typedef struct heat_map {
    grid views[2];
    size_t view_count;
    size_t differing;
    uint64_t level_ends[LEVELS]; // the largest difference of each shade
} heat_map;

static size_t divide_up(size_t count, size_t by)
{
    assert(by != 0); // a tensor that differs has elements
    return (count + by - 1) / by;
}

// A power of two, so that cells end where vectors and tiles do.
static size_t span_for(size_t length, size_t cells)
{
    size_t span = 1;
    while (divide_up(length, span) > cells) {
        span *= 2;
    }
    return span;
}

static axis axis_of(const char *name, size_t stride, size_t length)
{
    return (axis){name, stride, length, span_for(length, MAX_CELLS), 1};
}

static size_t cells_on(const axis *line)
{
    return divide_up(line->length, line->span);
}

static void add_view(heat_map *map, axis down, axis across)
{
    map->views[map->view_count].down = down;
    map->views[map->view_count++].across = across;
}

// Rank 4 is taken for NHWC. What has one row or one column is wrapped like text.
static void choose_views(heat_map *map, const qx_shape *shape, size_t count)
{
    const size_t last = shape->rank != 0 ? shape->dims[shape->rank - 1] : 1;
    const bool image = shape->rank == 4 && shape->dims[1] * shape->dims[2] > 1;
    if (image) {
        add_view(map, axis_of("height", shape->dims[2] * last, shape->dims[1]),
                 axis_of("width", last, shape->dims[2]));
    }
    if (last != 1 && last != count) {
        add_view(map, axis_of(image ? "pixel" : "row", last, count / last),
                 axis_of(shape->rank == 4 ? "channel" : "column", 1, last));
    } else if (!image) {
        const size_t span = span_for(count, (size_t)MAX_CELLS * MAX_CELLS);
        const size_t line = count < MAX_CELLS ? count : MAX_CELLS * span;
        add_view(map, (axis){"index", line, divide_up(count, line), 1, line},
                 (axis){count > line ? "offset in the line" : "index", 1, line, span, 1});
    }
}

static size_t cell_of(const axis *line, size_t element)
{
    return element / line->stride % line->length / line->span;
}

static void fill(heat_map *map, const result *failed, size_t count)
{
    uint64_t widest = 0;
    for (size_t i = 0; i < count; i++) {
        const element_gap gap = gap_at(failed->vector, failed->given, failed->judged.output, i);
        map->differing += gap.size != 0;
        widest = gap.size > widest ? gap.size : widest;
        for (grid *view = map->views; view < map->views + map->view_count; view++) {
            cell *spot = &view->cells[cell_of(&view->down, i)][cell_of(&view->across, i)];
            spot->filled = true;
            spot->signs |= gap.size == 0 ? 0U : gap.too_low ? TOO_LOW : TOO_HIGH;
            spot->widest = gap.size > spot->widest ? gap.size : spot->widest;
        }
    }
    // A difference of 1 is rounding, and gets its own shade. The rest part near their square root.
    uint64_t middle = 2;
    while (middle < widest / middle) {
        middle *= 2;
    }
    map->level_ends[0] = 1;
    map->level_ends[1] = middle < widest ? middle : widest;
    map->level_ends[2] = widest;
}

static size_t level_of(const heat_map *map, uint64_t gap)
{
    return (size_t)(gap > map->level_ends[0]) + (gap > map->level_ends[1]);
}

// Prints `path` from the corner of each cell of that kind, unless `stream` is NULL; counts them.
static size_t trace_cells(FILE *stream, const heat_map *map, const grid *view, unsigned sign,
                          size_t level, const char *path)
{
    size_t count = 0;
    for (size_t y = 0; y < MAX_CELLS; y++) {
        for (size_t x = 0; x < MAX_CELLS; x++) {
            const cell *spot = &view->cells[y][x];
            if (spot->signs != sign || level_of(map, spot->widest) != level) {
                continue;
            }
            count++;
            if (stream != NULL) {
                markup(stream, "M%zu %zu%s", 10 * x, 10 * y, path);
            }
        }
    }
    return count;
}

static void write_cells(FILE *stream, const heat_map *map, const grid *view)
{
    const size_t rows = cells_on(&view->down);
    const size_t columns = cells_on(&view->across);
    markup(stream, "<svg viewBox='0 0 %zu %zu'><path class='agree' d='", 10 * columns, 10 * rows);
    for (size_t y = 0; y < rows; y++) {
        size_t filled = 0;
        while (filled < columns && view->cells[y][filled].filled) {
            filled++;
        }
        markup(stream, "M0 %zuh%zuv10H0z", 10 * y, 10 * filled);
    }
    fputs("'/>", stream);
    for (size_t kind = LEVELS; kind < (size_t)SIGNS * LEVELS; kind++) {
        const unsigned sign = (unsigned)(kind / LEVELS);
        const size_t level = kind % LEVELS;
        if (trace_cells(NULL, map, view, sign, level, "") != 0) {
            markup(stream, "<path class='%s%zu' d='", signs[sign].name, level);
            trace_cells(stream, map, view, sign, level, "h10v10h-10z");
            markup(stream, "'/><path class='sign%zu' d='", level);
            trace_cells(stream, map, view, sign, level, signs[sign].glyph);
            fputs("'/>", stream);
        }
    }
    fputs("<path class='rules' d='", stream);
    for (size_t y = 1; y < rows; y++) {
        markup(stream, "M0 %zuh%zu", 10 * y, 10 * columns);
    }
    for (size_t x = 1; x < columns; x++) {
        markup(stream, "M%zu 0v%zu", 10 * x, 10 * rows);
    }
    fputs("'/></svg>", stream);
}

// Labels are placed in percent and keep their size, so they are spaced for the narrowest screen.
static void write_labels(FILE *stream, const grid *view)
{
    const size_t rows = cells_on(&view->down);
    const size_t columns = cells_on(&view->across);
    const bool long_labels = view->across.span > 16; // one on the last cells would stick out
    const size_t across_step = long_labels ? 8 : columns > 16 ? 4 : columns > 10 ? 2 : 1;
    for (size_t x = 0; x + (long_labels ? 2 : 0) < columns; x += across_step) {
        markup(stream, "<text class='across' x='%.1f%%' y='-6'>%zu</text>",
               100 * ((double)x + 0.5) / (double)columns, x * view->across.span);
    }
    for (size_t y = 0; view->down.length > 1 && y < rows; y += rows > 12      ? 4
                                                               : columns > 16 ? 2
                                                                              : 1) {
        markup(stream, "<text class='down' x='-6' y='%.1f%%'>%zu</text>",
               100 * ((double)y + 0.5) / (double)rows, y * view->down.span * view->down.label_unit);
    }
}

static void write_axis_name(FILE *stream, const char *arrow, const axis *line)
{
    markup(stream, "<span>%s %s", arrow, line->name);
    if (line->span != 1) {
        markup(stream, ", %zu a cell", line->span);
    }
    fputs("</span> ", stream);
}

static void write_view(FILE *stream, const heat_map *map, const grid *view)
{
    const size_t columns = cells_on(&view->across);
    const size_t cell_pixels = columns > 16 || cells_on(&view->down) > 16 ? 14 : 20;
    const size_t digits =
        (size_t)snprintf(NULL, 0, "%zu", (view->down.length - 1) * view->down.label_unit);
    fputs("<div class='view'><p>", stream);
    if (view->down.length > 1) {
        write_axis_name(stream, "↓", &view->down);
    }
    write_axis_name(stream, "→", &view->across);
    markup(stream,
           "</p><div style='padding-left:%zuch'><svg role='img' aria-label='Differences by %s and "
           "%s' style='width:%zupx;aspect-ratio:%zu/%zu'>",
           digits + 1, view->down.name, view->across.name, cell_pixels * columns, columns,
           cells_on(&view->down));
    write_cells(stream, map, view);
    write_labels(stream, view);
    fputs("</svg></div></div>\n", stream);
}

static void write_key(FILE *stream, const heat_map *map, unsigned sign, size_t level, bool in_ulps)
{
    markup(stream,
           "<li><svg viewBox='0 0 10 10' aria-hidden='true'><path class='%s%zu' d='M0 0h10v10H0z'/>"
           "<path class='sign%zu' d='M0 0%s'/></svg>%s by ",
           signs[sign].name, level, level, signs[sign].glyph, signs[sign].meaning);
    const uint64_t least = level != 0 ? map->level_ends[level - 1] + 1 : 1;
    if (least != map->level_ends[level]) {
        fprintf(stream, "%" PRIu64 " to ", least);
    }
    fprintf(stream, "%" PRIu64 "%s</li>", map->level_ends[level], in_ulps ? " ulp" : "");
}

static void write_legend(FILE *stream, const heat_map *map, bool in_ulps)
{
    fputs("<ul class='legend'><li><svg viewBox='0 0 10 10' aria-hidden='true'>"
          "<path class='agree' d='M0 0h10v10H0z'/></svg>equal</li>",
          stream);
    for (unsigned sign = TOO_HIGH; sign < SIGNS; sign++) {
        for (size_t level = 0; level < LEVELS; level++) {
            // A view that isn't there has no cell with a sign.
            if (trace_cells(NULL, map, &map->views[0], sign, level, "") != 0 ||
                trace_cells(NULL, map, &map->views[1], sign, level, "") != 0) {
                write_key(stream, map, sign, level, in_ulps);
            }
        }
    }
    fputs("</ul>", stream);
}

void write_heat_map(FILE *stream, const result *failed)
{
    if (failed->judged.differing == 0) {
        return;
    }
    const qx_call *call = &failed->vector->call;
    const qx_tensor *tensor = &call->outputs[failed->judged.output];
    const size_t count = qx_elements_of(tensor);
    heat_map map = {0};
    choose_views(&map, &tensor->shape, count);
    fill(&map, failed, count);

    markup(stream, "<figure><figcaption><code>%.200s</code>, output", failed->vector->id);
    if (call->output_count > 1) {
        markup(stream, " %zu,", failed->judged.output);
    }
    markup(stream, " %s %s: %zu of %zu differ%s.", qx_type_name(tensor->type),
           spell_shape(&tensor->shape).text, map.differing, count, map.differing == 1 ? "s" : "");
    if (count > cells_on(&map.views[0].down) * cells_on(&map.views[0].across)) {
        fputs(" A cell shows the largest difference among its elements.", stream);
    }
    fputs("</figcaption>", stream);
    write_legend(stream, &map, qx_type_in(tensor->type, QX_FLOAT_TYPES));
    fputs("<div class='views'>\n", stream);
    for (size_t i = 0; i < map.view_count; i++) {
        write_view(stream, &map, &map.views[i]);
    }
    fputs("</div></figure>\n", stream);
}
