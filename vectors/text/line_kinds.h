// Telling a row of values from a label, a declaration and mere words.
#ifndef TEXT_LINE_KINDS_H
#define TEXT_LINE_KINDS_H

#include "words.h"

// Whether the line starts with values, or with a faulty one, which must not pass for a title.
bool is_row(const char *at, bool bare_hex);

// Where the values or the call start that a label or declaration on this line leads to; else NULL.
const char *after_head(span line, bool bare_hex);

// Whether a line that is neither may still have been meant as values.
bool resembles_values(span line, bool bare_hex);

// Whether the line is words and then one count, as "Output 2" is.
bool is_numbered_title(span line);

// Whether the line starts as gdb's "$1 = " does.
bool is_gdb_value(const char *at);

// What follows any control characters and bytes outside ASCII.
const char *after_noise(const char *at);

// Whether there is a bracket at `at`, and not that of a cast.
bool opens_list(const char *at);

// The bracket of a call such as "np.array(" at `at`, if values follow; else NULL.
const char *call_at(const char *at, bool bare_hex);

#endif
