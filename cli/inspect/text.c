// A model's names and shapes as text that is safe to print.
#include <stdlib.h>

#include "../arguments.h"
#include "inspection.h"
#include "vectors/problem.h"

static const char *escaped(const char *text, arena *memory)
{
    char *buffer = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&buffer, &size);
    if (stream == NULL) {
        fail("out of memory");
    }
    print_as_text(stream, text);
    fclose(stream);
    const char *copy = arena_copy(memory, buffer, size + 1, 1);
    free(buffer);
    return copy;
}

const char *short_text(const char *text, arena *memory)
{
    const int end = 22; // converters join the names of fused layers, so both ends matter
    const size_t length = strlen(text);
    if (length > 2 * (size_t)end + 3) {
        text = arena_print(memory, "%.*s...%s", end, text, text + length - end);
    }
    return escaped(text, memory);
}

const char *compact_shape(const qx_shape *shape, arena *memory)
{
    const char *text = shape->rank == 0 ? "scalar" : "";
    for (size_t d = 0; d < shape->rank; d++) {
        text = arena_print(memory, "%s%s%zu", text, d != 0 ? "x" : "", shape->dims[d]);
    }
    return text;
}

json_t *text_as_json(const char *text)
{
    arena memory = {0};
    json_t *value = json_string(text);
    if (value == NULL) {
        value = json_string(escaped(text, &memory));
    }
    arena_clear(&memory);
    return value;
}

void print_json(json_t *value)
{
    json_dumpf(value, stdout,
               JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    json_decref(value);
}
