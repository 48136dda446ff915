// One line of text as a JSON object.
#ifndef VECTORS_JSON_LINE_H
#define VECTORS_JSON_LINE_H

#include <jansson.h>

#include "base/problem.h"

#define JSON_LINE_MAX_NESTING 32
#define JSON_LINE_MAX_CONTAINERS 65536
#define JSON_LINE_MAX_STRUCTURE ((size_t)128 << 20) // bytes that Jansson parses

// The object that the terminated `text` spells, for the caller to json_decref; NULL on bad input.
// -0 and integers beyond 64 bits become reals, so that they keep their value as floats.
// Long lists point into `text` (see json_list.h). On bad syntax, moves `*line` from the number of
// the text's first line to that of the one at fault.
json_t *json_parse_lines(const char *text, size_t *line, problem *trouble);

// The same, but it also takes the bare NaN, Infinity and -Infinity that Python's json writes.
json_t *json_parse_lenient_line(const char *text, problem *trouble);

#endif
