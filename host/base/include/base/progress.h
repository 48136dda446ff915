// One line of progress that rewrites itself on a terminal, and stays out of pipes and files.
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct progress {
    FILE *stream; // NULL if it is no terminal
    double next_seconds;
    bool shown;
} progress;

progress progress_on(FILE *stream);

// Each draws at most ten times a second. The text must be the program's own, and short.
__attribute__((format(printf, 2, 3))) void progress_say(progress *meter, const char *format, ...);
void progress_bar(progress *meter, const char *label, double done, double total);

// Before anything else is printed.
void progress_erase(progress *meter);

#endif
