// Reports to look at: each is one HTML page that needs nothing else (docs/reports.md).
#ifndef CONFORMANCE_PAGES_H
#define CONFORMANCE_PAGES_H

#include "model_diff.h"

// An observer that keeps, for each operation and profile, the first failures as parts of the page.
typedef struct verify_page {
    observer base;
    const char *suite_options; // as for a terminal_report
    struct port_samples *of;   // one for each candidate
    arena *memory;
} verify_page;

// How many of a port's findings are shown with a shrunk case and a map.
#define PAGE_EXAMPLES 8

verify_page verify_page_for(size_t candidates, const char *suite_options, arena *memory);

// The caller checks the stream for errors.
void write_verify_page(FILE *stream, const verify_page *page, const session *run,
                       const investigation *inquiry);
void write_diff_page(FILE *stream, const model_diff *diff, const char *model_path,
                     const char *dump_path);

#endif
