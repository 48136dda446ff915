// Reads a report with a parser that isn't ours.
#ifndef TESTS_PARSED_H
#define TESTS_PARSED_H

#include "command.h"

#define MODELS SOURCE_DIR "/conformance/models/"
#define BENCH "'" BUILD_DIR "/bench/qx-bench' "

// A line for each element that the ElementTree path selects: its text, or after a closing "/@name"
// that attribute. The test fails unless the file passes the checks of read_markup.py.
const char *parsed(const char *file, const char *path);

size_t line_count(const char *text);

#endif
