// A model's names and shapes as text that is safe to print.
#include <string.h>

#include "analysis/inspection.h"
#include "base/problem.h"

const char *short_text(const char *text, arena *memory)
{
    const int end = 22; // converters join the names of fused layers, so both ends matter
    const size_t length = strlen(text);
    if (length > 2 * (size_t)end + 3) {
        text = arena_print(memory, "%.*s...%s", end, text, text + length - end);
    }
    return escaped_text(text, memory);
}

const char *compact_shape(const qx_shape *shape, arena *memory)
{
    const char *text = shape->rank == 0 ? "scalar" : "";
    for (size_t d = 0; d < shape->rank; d++) {
        text = arena_print(memory, "%s%s%zu", text, d != 0 ? "x" : "", shape->dims[d]);
    }
    return text;
}
