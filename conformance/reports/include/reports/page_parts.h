// What the pages have in common. They are well-formed XML too, so any parser can read them.
#ifndef REPORTS_PAGE_PARTS_H
#define REPORTS_PAGE_PARTS_H

#include "explain/diagnosis.h"

// How many of a port's findings are shown with a shrunk case and a map.
#define PAGE_EXAMPLES 8

// Up to the verdict, which is plain text; it leaves the header open for more.
void open_page(FILE *stream, const char *command, bool succeeded, const char *verdict_text);
void close_page(FILE *stream);

// What reproduces a finding, with each mistake's cause and fix; or else its pattern.
void write_explanation(FILE *stream, const finding *found);

// The first `most` elements that differ, if any do.
void write_elements(FILE *stream, const result *failed, size_t most);

// The reference's way to the first of them.
void write_trace(FILE *stream, const result *failed);

// What `describe` prints of the failure, as a run of text or as a block of lines.
typedef void describer(FILE *stream, const result *failed);
void write_words(FILE *stream, describer *describe, const result *failed);
void write_lines(FILE *stream, describer *describe, const result *failed);

#endif
