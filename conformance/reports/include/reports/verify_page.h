// A run as one HTML page that needs nothing else (docs/reports.md).
#ifndef REPORTS_VERIFY_PAGE_H
#define REPORTS_VERIFY_PAGE_H

#include "explain/diagnosis.h"

// An observer that keeps, for each operation and profile, the first failures as parts of the page.
typedef struct verify_page {
    observer base;
    const char *suite_options; // as for a terminal_report
    struct port_samples *of;   // one for each candidate
    arena *memory;
} verify_page;

verify_page verify_page_for(size_t candidates, const char *suite_options, arena *memory);

// The caller checks the stream for errors.
void write_verify_page(FILE *stream, const verify_page *page, const session *run,
                       const investigation *inquiry);
#endif
