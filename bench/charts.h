// Draws a run as SVG.
#ifndef BENCH_CHARTS_H
#define BENCH_CHARTS_H

#include "base/arena.h"
#include "saved_run.h"

// The files ratios.svg and throughput.svg of one folder, in the set of output files.
typedef struct chart_files {
    FILE *ratios;
    FILE *throughput;
    arena paths; // the caller clears it once the set is committed
} chart_files;

// Makes the folder if it is missing.
bool charts_open(chart_files *files, const char *folder, problem *trouble);

// Of the cases whose names contain `filter`. False if there is none, or a line lacks what it takes.
bool charts_draw(const chart_files *files, json_t *run, const char *filter, problem *trouble);

#endif
