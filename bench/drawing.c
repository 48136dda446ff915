// A chart's frame, legend, markers and logarithmic axes.
#include "drawing.h"

#include <math.h>

#include "base/capture.h"
#include "base/embedded.h"
#include "base/markup.h"
#include "core/names.h"

#define LEGEND_LINE 21.0
#define LETTER_WIDTH 8.0 // ample for the widest common font

extern const embedded_file chart_style[];

// From the centre. Their number has no factor in common with that of the colours.
static const char *const shapes[] = {
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
    "m-4-4h8v8h-8z",
    "m0-5.5l5.5 9.5h-11z",
    "m0-6l6 6l-6 6l-6-6z",
    "m0 5.5l5.5-9.5h-11z",
    "m-2-5.5h4v3.5h3.5v4h-3.5v3.5h-4v-3.5h-3.5v-4h3.5z",
    "m-5.5 0l9.5 5.5v-11z",
    "m5.5 0l-9.5 5.5v-11z",
    "m-5-5h10l-10 10h10z",
};

static void print_marker(FILE *stream, const timing *row, bool hollow, double x, double y)
{
    markup(stream, "<path class='mark c%zu%s' d='M%.1f %.1f%s'/>", row->style % CHART_COLOURS,
           hollow ? " inexact" : "", x, y, shapes[row->style % QX_COUNT_OF(shapes)]);
}

void draw_marker(drawing *picture, const timing *row, double x, double y)
{
    picture->legend[row->style] = row;
    picture->any_inexact = picture->any_inexact || row->inexact;
    print_marker(picture->body, row, row->inexact, x, y);
}

// Returns where it ends.
static double print_legend(FILE *stream, drawing *picture, double y)
{
    double x = CHART_MARGIN;
    for (size_t style = 0; style < MAX_ENTRANTS; style++) {
        const timing *row = picture->legend[style];
        if (row == NULL) {
            continue;
        }
        const char *remark = row->computes ? "" : " (computes nothing)";
        const double letters = fmin((double)strlen(row->port), 31) + 0.9 * (double)strlen(remark);
        const double width = 32 + LETTER_WIDTH * letters;
        if (x + width > CHART_WIDTH) {
            x = CHART_MARGIN;
            y += LEGEND_LINE;
        }
        print_marker(stream, row, false, x + 6, y);
        markup(stream, "<text x='%.1f' y='%.1f'>%.30s%s</text>\n", x + 17, y, row->port, remark);
        x += width;
    }
    if (picture->any_inexact) {
        y += LEGEND_LINE;
        markup(stream,
               "<text class='quiet' x='%g' y='%.1f'>A hollow mark is inexact: its outputs differ "
               "from the reference’s.</text>\n",
               CHART_MARGIN, y);
    }
    return y + LEGEND_LINE / 2;
}

void draw_chart(FILE *stream, const char *title, const char *subtitle,
                void (*draw_body)(drawing *, const timed_case *, size_t), const timed_case *cases,
                size_t count)
{
    capture words;
    drawing picture = {.body = capture_start(&words)};
    draw_body(&picture, cases, count);
    const char *body = capture_end(&words, &picture.memory);
    const double top = print_legend(capture_start(&words), &picture, 70);
    const char *legend = capture_end(&words, &picture.memory);

    const double height = ceil(top + picture.y + CHART_MARGIN);
    markup(stream,
           "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%g' height='%.0f' "
           "viewBox='0 0 %g %.0f'>\n<title>%s</title>\n<style>\n",
           CHART_WIDTH, height, CHART_WIDTH, height, title);
    fputs(chart_style->bytes, stream);
    markup(stream,
           "</style>\n<rect class='ground' width='100%%' height='100%%' rx='8'/>\n"
           "<text class='title' x='%g' y='22'>%s</text>\n"
           "<text class='quiet' x='%g' y='44'>%s</text>\n",
           CHART_MARGIN, title, CHART_MARGIN, subtitle);
    fprintf(stream, "%s<g transform='translate(0 %.1f)'>\n%s</g>\n</svg>\n", legend, top, body);
    arena_clear(&picture.memory);
}

void axis_include(log_axis *axis, double value)
{
    const double room = 1.25; // so that no marker sits on the frame
    axis->low = axis->low != 0 ? fmin(axis->low, value / room) : value / room;
    axis->high = fmax(axis->high, value * room);
}

double axis_place(const log_axis *axis, double value)
{
    return axis->start +
           (axis->end - axis->start) * log(value / axis->low) / log(axis->high / axis->low);
}

size_t axis_ticks(const log_axis *axis, double spacing, double ticks[MAX_TICKS])
{
    // The finest of these whose closest pair has room.
    static const struct {
        double closest;
        double steps[7];
    } ladders[] = {
        {1.25, {1, 1.5, 2, 3, 4, 5, 7}},
        {2, {1, 2, 5}},
        {3, {1, 3}},
        {10, {1}},
    };
    const double decade = fabs(axis_place(axis, 10) - axis_place(axis, 1));
    size_t ladder = 0;
    while (ladder + 1 < QX_COUNT_OF(ladders) && decade * log10(ladders[ladder].closest) < spacing) {
        ladder++;
    }
    const int stride = (int)ceil(spacing / decade);
    size_t count = 0;
    for (int power = (int)floor(log10(axis->low)); power <= (int)log10(axis->high); power++) {
        for (size_t i = 0; power % stride == 0 && i < QX_COUNT_OF(ladders[0].steps); i++) {
            const double value = ladders[ladder].steps[i] * pow(10, power);
            if (value >= axis->low && value <= axis->high && count < MAX_TICKS) {
                ticks[count++] = value;
            }
        }
    }
    return count;
}
