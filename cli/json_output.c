// JSON on standard output.
#include "json_output.h"

#include "base/problem.h"

json_t *text_as_json(const char *text)
{
    arena memory = {0};
    json_t *value = json_string(text);
    if (value == NULL) {
        value = json_string(escaped_text(text, &memory));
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

json_t *integers_as_json(const int32_t *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_integer(values != NULL ? values[i] : 0));
    }
    return list;
}
