// Throughput against size: a panel a family of cases, and a line a port.
#include <stdlib.h>

#include "base/markup.h"
#include "drawing.h"

#define PLOT_LEFT 56.0
#define PLOT_RIGHT (CHART_WIDTH - 20)
#define PLOT_HEIGHT 180.0

// A case's name is its family's, a slash and its size.
static bool share_family(const timed_case *one, const timed_case *other)
{
    return other->size != 0 && strncmp(one->name, other->name, strcspn(one->name, "/") + 1) == 0;
}

static int by_size(const void *one, const void *other)
{
    const size_t a = ((const timed_case *)one)->size;
    const size_t b = ((const timed_case *)other)->size;
    return (a > b) - (a < b);
}

static void draw_axes(drawing *picture, const log_axis *sizes, const log_axis *speeds)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi"};
    double ticks[MAX_TICKS];
    const size_t tick_count = axis_ticks(speeds, 20, ticks);
    for (size_t i = 0; i < tick_count; i++) {
        const double y = axis_place(speeds, ticks[i]);
        markup(picture->body,
               "<path class='rule' d='M%g %.1fH%g'/><text class='quiet end' x='%g' "
               "y='%.1f'>%g</text>\n",
               PLOT_LEFT, y, PLOT_RIGHT, PLOT_LEFT - 6, y, ticks[i]);
    }
    for (size_t power = 0; power < 32; power += sizes->high / sizes->low > 1024 ? 2 : 1) {
        const double size = (double)((size_t)1 << power);
        if (size >= sizes->low && size <= sizes->high) {
            const double x = axis_place(sizes, size);
            markup(picture->body,
                   "<path class='rule' d='M%.1f %.1fV%.1f'/>"
                   "<text class='quiet middle' x='%.1f' y='%.1f'>%zu%s</text>\n",
                   x, speeds->end, speeds->start, x, speeds->start + 13, (size_t)1 << power % 10,
                   prefixes[power / 10]);
        }
    }
}

static const timing *timing_in_style(const timed_case *which, size_t style)
{
    for (size_t i = 0; i < which->count; i++) {
        if (which->of[i].style == style) {
            return &which->of[i];
        }
    }
    return NULL;
}

// A line from each point to the one before, and then the markers over them.
static void draw_curve(drawing *picture, const timed_case *points, size_t count, size_t style,
                       const log_axis *sizes, const log_axis *speeds)
{
    struct {
        const timing *row;
        double x, y;
    } *marks = arena_take(&picture->memory, count, sizeof *marks);
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        const timing *row = timing_in_style(&points[i], style);
        if (row != NULL) {
            marks[marked].row = row;
            marks[marked].x = axis_place(sizes, (double)points[i].size);
            marks[marked++].y = axis_place(speeds, points[i].work / row->ns);
        }
    }
    if (marked == 0) {
        return;
    }
    markup(picture->body, "<polyline class='curve c%zu%s' points='", style % CHART_COLOURS,
           marks[0].row->computes ? "" : " idle");
    for (size_t i = 0; i < marked; i++) {
        markup(picture->body, "%.1f,%.1f ", marks[i].x, marks[i].y);
    }
    fputs("'/>\n", picture->body);
    for (size_t i = 0; i < marked; i++) {
        draw_marker(picture, marks[i].row, marks[i].x, marks[i].y);
    }
}

// All the cases of the first one's family.
static void draw_family(drawing *picture, const timed_case *cases, size_t count)
{
    const double top = picture->y + 36;
    log_axis sizes = {.start = PLOT_LEFT, .end = PLOT_RIGHT};
    log_axis speeds = {.start = top + PLOT_HEIGHT, .end = top};
    timed_case *points = arena_take(&picture->memory, count, sizeof *points);
    size_t point_count = 0;
    for (const timed_case *each = cases; each < cases + count; each++) {
        if (share_family(cases, each)) {
            points[point_count++] = *each;
            axis_include(&sizes, (double)each->size);
            for (size_t i = 0; i < each->count; i++) {
                axis_include(&speeds, each->work / each->of[i].ns);
            }
        }
    }
    qsort(points, point_count, sizeof *points, by_size);
    markup(picture->body,
           "<text class='heading' x='%g' y='%.1f'>%.30s</text>"
           "<text class='quiet end' x='%g' y='%.1f'>%.12s against elements</text>\n"
           "<rect class='band' x='%g' y='%.1f' width='%g' height='%g'/>",
           CHART_MARGIN, top - 14,
           arena_print(&picture->memory, "%.*s", (int)strcspn(cases->name, "/"), cases->name),
           PLOT_RIGHT, top - 14, cases->unit, PLOT_LEFT, top, PLOT_RIGHT - PLOT_LEFT, PLOT_HEIGHT);
    draw_axes(picture, &sizes, &speeds);
    for (size_t style = MAX_ENTRANTS; style-- > 0;) {
        draw_curve(picture, points, point_count, style, &sizes, &speeds);
    }
    picture->y = speeds.start + 22;
}

static void draw_families(drawing *picture, const timed_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_first = cases[i].size != 0;
        for (size_t earlier = 0; is_first && earlier < i; earlier++) {
            is_first = !share_family(&cases[i], &cases[earlier]);
        }
        if (is_first) {
            draw_family(picture, cases + i, count - i);
        }
    }
    if (picture->y == 0) {
        markup(picture->body,
               "<text x='%g' y='0'>None of these cases comes in several sizes.</text>",
               CHART_MARGIN);
    }
}

void draw_throughput(FILE *stream, const timed_case *cases, size_t count)
{
    draw_chart(stream, "Throughput against size", "Higher is faster. Both axes are logarithmic.",
               draw_families, cases, count);
}
