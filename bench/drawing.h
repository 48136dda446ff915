// What the charts are drawn from, and the parts that they have in common.
#ifndef BENCH_DRAWING_H
#define BENCH_DRAWING_H

#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "entrant.h"

typedef struct timing {
    const char *port;
    size_t style; // its place among the run's ports, which picks its shape and colour
    double ns;
    bool inexact;
    bool computes; // false for a port that only shows what the machine can do
} timing;

typedef struct timed_case {
    const char *name;
    const char *unit;
    double work;
    size_t size; // 0 unless it is one of a family's sizes
    const timing *yardstick;
    size_t count;
    timing of[MAX_ENTRANTS];
} timed_case;

void draw_ratios(FILE *stream, const timed_case *cases, size_t count);
void draw_throughput(FILE *stream, const timed_case *cases, size_t count);

#define CHART_WIDTH 640.0
#define CHART_MARGIN 14.0
#define CHART_COLOURS 10 // in chart.css

// The port that the charts are about; it has style 0.
#define OWN_PORT "lib"

// The picture's height is known only at the end, so its body is gathered first.
typedef struct drawing {
    FILE *body;
    double y;                           // where the next part starts
    const timing *legend[MAX_ENTRANTS]; // by style; NULL where it has drawn none
    bool any_inexact;
    arena memory;
} drawing;

void draw_chart(FILE *stream, const char *title, const char *subtitle,
                void (*draw_body)(drawing *, const timed_case *, size_t), const timed_case *cases,
                size_t count);

// Hollow if the port's outputs differ from the reference's.
void draw_marker(drawing *picture, const timing *row, double x, double y);

// Values from `low` to `high` lie from `start` to `end` in the picture.
typedef struct log_axis {
    double low, high;
    double start, end;
} log_axis;

// Widens the axis to take the value in; one of all zero is empty.
void axis_include(log_axis *axis, double value);
double axis_place(const log_axis *axis, double value);

#define MAX_TICKS 32

// Round values on the axis, at least `spacing` apart. Returns how many.
size_t axis_ticks(const log_axis *axis, double spacing, double ticks[MAX_TICKS]);

#endif
