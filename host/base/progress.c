// One line of progress on a terminal.
#include "base/progress.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BAR_WIDTH 30

progress progress_on(FILE *stream)
{
    const char *kind = getenv("TERM");
    const bool can_rewrite = isatty(fileno(stream)) && (kind == NULL || strcmp(kind, "dumb") != 0);
    return (progress){.stream = can_rewrite ? stream : NULL};
}

static bool is_due(progress *meter)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    if (seconds < meter->next_seconds) {
        return false;
    }
    meter->next_seconds = seconds + 0.1;
    return true;
}

void progress_say(progress *meter, const char *format, ...)
{
    if (meter->stream == NULL || !is_due(meter)) {
        return;
    }
    char text[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // The cursor goes back to the margin, so that an error message overwrites the line.
    fprintf(meter->stream, "%s\033[K\r", text);
    fflush(meter->stream);
    meter->shown = true;
}

void progress_bar(progress *meter, const char *label, double done, double total)
{
    const double share = done < total ? done / total : 1;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, ' ', BAR_WIDTH);
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    progress_say(meter, "%s [%s] %3.0f%%", label, bar, share * 100);
}

void progress_erase(progress *meter)
{
    if (meter->shown) {
        fputs("\033[K", meter->stream);
        fflush(meter->stream);
        meter->shown = false;
    }
}
