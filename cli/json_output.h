// JSON on standard output.
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include <jansson.h>
#include <stdint.h>

// A text of the user's as a JSON string: itself if it is UTF-8, and otherwise escaped.
json_t *text_as_json(const char *text);

// NULL `values` stands for zeros.
json_t *integers_as_json(const int32_t *values, size_t count);

// Prints a value on one line, in ASCII, and releases it.
void print_json(json_t *value);

#endif
