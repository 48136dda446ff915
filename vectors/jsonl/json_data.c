// JSON values as numbers and as a tensor's elements.
#include "vectors/json_data.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/floats.h"

const json_t *json_field(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

void json_describe_mismatch(const json_t *value, const char *wanted, problem *trouble)
{
    if (value == NULL) {
        problem_write(trouble, "is missing; it must be %s", wanted);
    } else if (json_is_array(value) || json_is_object(value)) {
        problem_write(trouble, "must be %s, not %s", wanted,
                      json_is_array(value) ? "a list" : "an object");
    } else if (json_is_real(value)) {
        problem_write(trouble, "must be %s, not %s", wanted,
                      spell_f64(json_real_value(value)).text);
    } else {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        problem_write(trouble, "must be %s, not %.60s", wanted, text != NULL ? text : "this");
        free(text);
    }
}

static bool is_whole_real(const json_t *value)
{
    return json_is_real(value) && json_real_value(value) == trunc(json_real_value(value));
}

static bool to_integer(const json_t *value, qx_type type, int64_t *element, problem *trouble)
{
    // From 2^53 on, a real may already have been rounded.
    const bool exact_real = is_whole_real(value) && fabs(json_real_value(value)) < 0x1p53;
    *element = exact_real ? (int64_t)json_real_value(value) : json_integer_value(value);
    if ((exact_real || json_is_integer(value)) && *element >= qx_type_min(type) &&
        *element <= qx_type_max(type)) {
        return true;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "an integer in %" PRId64 "..%" PRId64 " (%s)",
             qx_type_min(type), qx_type_max(type), qx_type_name(type));
    return JSON_EXPECTED(value, wanted, trouble);
}

static bool to_bool(const json_t *value, int64_t *element, problem *trouble)
{
    *element = json_is_true(value) || json_number_value(value) == 1;
    return json_is_boolean(value) ||
           (json_is_number(value) && json_number_value(value) == (double)*element) ||
           JSON_EXPECTED(value, "true, false, 0 or 1", trouble);
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool to_float(const json_t *value, qx_type type, int64_t *element, problem *trouble)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"nan", NAN}, {"inf", INFINITY}, {"-inf", -INFINITY}};

    if (json_is_number(value)) {
        *element = float_nearest(type, json_number_value(value));
        return true;
    }
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (is_text(value, words[i].word)) {
            *element = float_nearest(type, words[i].value);
            return true;
        }
    }
    const char *text = json_string_value(value);
    const size_t digits = qx_type_bits(type) / 4;
    if (json_string_length(value) == 2 + digits && strncmp(text, "0x", 2) == 0 &&
        strspn(text + 2, "0123456789abcdefABCDEF") == digits) {
        *element = (int64_t)strtoull(text + 2, NULL, 16);
        return true;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted,
             "a number, \"nan\", \"inf\", \"-inf\" or \"0x\" and %zu hex digits", digits);
    return JSON_EXPECTED(value, wanted, trouble);
}

bool json_to_element(const json_t *value, qx_type type, int64_t *element, problem *trouble)
{
    if (type == QX_BOOL) {
        return to_bool(value, element, trouble);
    }
    return qx_type_in(type, QX_FLOAT_TYPES) ? to_float(value, type, element, trouble)
                                            : to_integer(value, type, element, trouble);
}

bool json_to_saturated(const json_t *value, int32_t *number, problem *trouble)
{
    if (!json_is_integer(value) && !is_whole_real(value)) {
        return JSON_EXPECTED(value, "an integer", trouble);
    }
    *number = (int32_t)fmin(fmax(json_number_value(value), INT32_MIN), INT32_MAX);
    return true;
}

bool json_to_data(const json_t *list, const char *name, qx_tensor *tensor, const bool **any_nan,
                  arena *memory, problem *trouble)
{
    if (!json_is_array(list)) {
        json_describe_mismatch(list, "a list", trouble);
        return PROBLEM_AT(trouble, "%s", name);
    }
    const size_t count = qx_elements_of(tensor);
    if (json_list_size(list) != count) {
        return PROBLEM(trouble, "%s: has %zu entries, but the shape has %zu elements%s", name,
                       json_list_size(list), count,
                       json_is_array(json_array_get(list, 0)) ? " (the list must be flat)" : "");
    }
    tensor->data = arena_take(memory, qx_bytes_of(tensor->type, count), 1);
    bool *wildcards = NULL;
    json_entries entries = json_entries_open(list);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_entries_next(&entries);
        int64_t element = 0;
        if (!json_to_element(value, tensor->type, &element, trouble)) {
            json_entries_close(&entries);
            return PROBLEM_AT(trouble, "%s[%zu]", name, i);
        }
        qx_store_element(tensor->type, tensor->data, i, element);
        if (any_nan != NULL && is_text(value, "nan")) {
            wildcards = wildcards != NULL ? wildcards : arena_take(memory, count, sizeof(bool));
            wildcards[i] = true;
        }
    }
    json_entries_close(&entries);
    if (any_nan != NULL) {
        *any_nan = wildcards;
    }
    return true;
}
