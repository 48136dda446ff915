// Writes HTML, SVG and XML in which every string stays text.
#ifndef BASE_MARKUP_H
#define BASE_MARKUP_H

#include <stdio.h>

// Like fprintf, for %s, %zu, %f and %g. The format is markup, and each %s is escaped to suit an
// element or a quoted attribute; a control character or a stray byte is spelled \xNN. A precision,
// as in %.200s, cuts a longer string between characters and ends it with an ellipsis.
__attribute__((format(printf, 2, 3))) void markup(FILE *stream, const char *format, ...);

#endif
