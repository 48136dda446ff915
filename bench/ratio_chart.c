// Each port's speed as a multiple of the case's yardstick: a panel a yardstick, and a row a case.
#include "base/markup.h"
#include "cases.h"
#include "drawing.h"

#define ROW_HEIGHT 20.0
#define PLOT_LEFT 252.0
#define PLOT_RIGHT (CHART_WIDTH - 68)
#define NAME_LETTERS 32 // that fit left of the plot
#define ROWS_A_PANEL 24 // so that an axis is always in sight

static bool has_row(const timed_case *which)
{
    return which->size == 0 || is_usual_size(which->size);
}

static bool share_panel(const timed_case *one, const timed_case *other)
{
    return has_row(other) && strcmp(one->yardstick->port, other->yardstick->port) == 0;
}

// The plain loops are so far behind that they would squeeze the others together.
static bool has_marker(const timed_case *which, const timing *row)
{
    return row == which->yardstick ||
           (strcmp(row->port, "scalar") != 0 && strcmp(row->port, "naive") != 0);
}

static double ratio_of(const timed_case *which, const timing *row)
{
    return which->yardstick->ns / row->ns;
}

// A layer's name differs from its neighbours' at the end.
static void draw_name(drawing *picture, const char *name, double y)
{
    const size_t length = strlen(name);
    const char *shown = length > NAME_LETTERS ? name + length - (NAME_LETTERS - 1) : name;
    while ((*shown & 0xc0) == 0x80) {
        shown++;
    }
    markup(picture->body, "<text x='%g' y='%.1f'>%s%s</text>", CHART_MARGIN, y,
           shown != name ? "…" : "", shown);
}

static void draw_row(drawing *picture, const timed_case *which, const log_axis *axis, double y)
{
    draw_name(picture, which->name, y);
    const timing *own = NULL;
    for (const timing *row = which->of; row < which->of + which->count; row++) {
        own = row->style == 0 ? row : own;
    }
    if (own != NULL) {
        const double ratio = ratio_of(which, own);
        markup(picture->body, "<path class='bar c0' d='M%.1f %.1fH%.1f'/>", axis_place(axis, 1), y,
               axis_place(axis, ratio));
        markup(picture->body,
               ratio < 10 ? "<text class='end' x='%g' y='%.1f'>%.2f×</text>"
                          : "<text class='end' x='%g' y='%.1f'>%.0f×</text>",
               CHART_WIDTH - CHART_MARGIN, y, ratio);
    }
    for (const timing *row = which->of; row < which->of + which->count; row++) {
        if (row != own && has_marker(which, row)) {
            draw_marker(picture, row, axis_place(axis, ratio_of(which, row)), y);
        }
    }
    if (own != NULL) {
        draw_marker(picture, own, axis_place(axis, ratio_of(which, own)), y);
    }
    fputc('\n', picture->body);
}

static void draw_panel(drawing *picture, const timed_case *const *rows, size_t count,
                       const log_axis *axis)
{
    FILE *body = picture->body;
    const double top = picture->y + 36;
    const double height = ROW_HEIGHT * (double)count;
    markup(body,
           "<text class='heading' x='%g' y='%.1f'>against %.16s</text>"
           "<text class='heading end' x='%g' y='%.1f'>" OWN_PORT "</text>\n",
           CHART_MARGIN, top - 12, rows[0]->yardstick->port, CHART_WIDTH - CHART_MARGIN, top - 12);
    for (size_t i = 0; i < count; i += 2) {
        markup(body, "<rect class='band' x='%g' y='%.1f' width='%g' height='%g'/>",
               CHART_MARGIN / 2, top + ROW_HEIGHT * (double)i, CHART_WIDTH - CHART_MARGIN,
               ROW_HEIGHT);
    }
    double ticks[MAX_TICKS];
    const size_t tick_count = axis_ticks(axis, 40, ticks);
    for (size_t i = 0; i < tick_count; i++) {
        const double x = axis_place(axis, ticks[i]);
        markup(body,
               "<path class='%s' d='M%.1f %.1fv%g'/>"
               "<text class='quiet middle' x='%.1f' y='%.1f'>%g×</text>\n",
               ticks[i] == 1 ? "level" : "rule", x, top, height, x, top - 12, ticks[i]);
    }
    for (size_t i = 0; i < count; i++) {
        draw_row(picture, rows[i], axis, top + ROW_HEIGHT * ((double)i + 0.5));
    }
    picture->y = top + height;
}

// All the cases that have the yardstick of the first.
static void draw_group(drawing *picture, const timed_case *cases, size_t count)
{
    const timed_case **rows = arena_take(&picture->memory, count, sizeof(timed_case *));
    size_t row_count = 0;
    log_axis axis = {.start = PLOT_LEFT, .end = PLOT_RIGHT};
    for (const timed_case *each = cases; each < cases + count; each++) {
        if (share_panel(cases, each)) {
            rows[row_count++] = each;
            for (size_t i = 0; i < each->count; i++) {
                const timing *row = &each->of[i];
                axis_include(&axis, has_marker(each, row) ? ratio_of(each, row) : 1);
            }
        }
    }
    const size_t panels = (row_count + ROWS_A_PANEL - 1) / ROWS_A_PANEL;
    for (size_t i = 0; i < panels; i++) {
        const size_t from = row_count * i / panels;
        draw_panel(picture, rows + from, row_count * (i + 1) / panels - from, &axis);
    }
}

static void draw_groups(drawing *picture, const timed_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_first = has_row(&cases[i]);
        for (size_t earlier = 0; is_first && earlier < i; earlier++) {
            is_first = !share_panel(&cases[i], &cases[earlier]);
        }
        if (is_first) {
            draw_group(picture, cases + i, count - i);
        }
    }
}

void draw_ratios(FILE *stream, const timed_case *cases, size_t count)
{
    draw_chart(stream, "Speed against each case’s yardstick",
               "Right of 1× is faster. The axis is logarithmic.", draw_groups, cases, count);
}
