// Attributes to and from JSON, by their kind.
#include <stdlib.h>

#include "core/layers.h"
#include "json_case.h"
#include "vectors/jsonl.h"

// An attribute as qx_attr_set takes it.
typedef struct words {
    int32_t each[QX_ATTR_MAX_WORDS];
    size_t count;
} words;

static bool read_name(const json_t *value, const qx_attribute *attribute, int32_t *number,
                      const case_reading *reading)
{
    if (!json_is_string(value)) {
        return JSON_EXPECTED(value, "a string", reading->trouble);
    }
    *number = qx_value_named(attribute->names, json_string_value(value));
    // A case that expects the attribute to be refused may mean a name that is none.
    if (*number < 0 && reading->vector->error != QX_ERROR_ATTRIBUTE) {
        return note_unknown_name(attribute->name, json_string_value(value), attribute->names,
                                 reading);
    }
    return true;
}

static bool read_float(const json_t *value, qx_type type, words *read, problem *trouble)
{
    int64_t bits = 0;
    if (!json_to_element(value, type, &bits, trouble)) {
        return false;
    }
    *read = (words){{(int32_t)(uint32_t)bits, (int32_t)(uint32_t)((uint64_t)bits >> 32)},
                    type == QX_F64 ? 2 : 1};
    return true;
}

static bool append_integers(const json_t *list, bool is_pair, words *read, problem *trouble)
{
    if (!json_is_array(list) || (is_pair && json_list_size(list) != 2)) {
        return JSON_EXPECTED(list, is_pair ? "a list of two integers" : "a list", trouble);
    }
    if (json_list_size(list) > QX_ATTR_MAX_WORDS - read->count) {
        return PROBLEM(trouble, "has more than %d integers", QX_ATTR_MAX_WORDS);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_to_saturated(json_array_get(list, i), &read->each[read->count++], trouble)) {
            return false;
        }
    }
    return true;
}

static bool read_value(const json_t *value, const qx_attribute *attribute, words *read,
                       const case_reading *reading)
{
    problem *trouble = reading->trouble;
    switch (attribute->kind) {
    case QX_KIND_BOOL:
        read->each[read->count++] = json_is_true(value);
        return json_is_boolean(value) || JSON_EXPECTED(value, "true or false", trouble);
    case QX_KIND_I32:
        return json_to_saturated(value, &read->each[read->count++], trouble);
    case QX_KIND_F32:
    case QX_KIND_F64:
        return read_float(value, attribute->kind == QX_KIND_F32 ? QX_F32 : QX_F64, read, trouble);
    case QX_KIND_NAME:
        return read_name(value, attribute, &read->each[read->count++], reading);
    case QX_KIND_PAIR:
    case QX_KIND_LIST:
        return append_integers(value, attribute->kind == QX_KIND_PAIR, read, trouble);
    case QX_KIND_PAIRS:
        if (json_list_size(value) > QX_ATTR_MAX_WORDS) {
            return PROBLEM(trouble, "has more than %d integers", QX_ATTR_MAX_WORDS);
        }
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (json_is_number(json_array_get(value, i))) {
                return PROBLEM(trouble,
                               "must be a list of pairs, [before, after] for each dimension");
            }
            if (!append_integers(json_array_get(value, i), true, read, trouble)) {
                return false;
            }
        }
        return json_is_array(value) || JSON_EXPECTED(value, "a list of pairs", trouble);
    }
    return false;
}

bool jsonl_read_attr(const char *text, qx_attr attr, qx_attrs *attrs, problem *trouble)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    json_t *value =
        end != text && *end == '\0' ? json_real(number) : json_loads(text, JSON_DECODE_ANY, NULL);
    value = value != NULL ? value : json_string(text);
    arena memory = {0};
    vector_case vector = {0};
    const case_reading reading = {.vector = &vector, .memory = &memory, .trouble = trouble};
    words read = {0};
    const bool good = read_value(value, &qx_attributes[attr], &read, &reading) &&
                      (vector.unknown == NULL || PROBLEM(trouble, "unknown %.80s", vector.unknown));
    if (good) {
        qx_attr_set(attrs, attr, read.each, read.count);
    }
    json_decref(value);
    arena_clear(&memory);
    return good;
}

static const char *unknown_attribute(const json_t *object, qx_op op)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, name, value)
    {
        bool known = qx_op_has_attr(op, QX_ATTR_PADDING) &&
                     strcmp(name, qx_attributes[QX_ATTR_PADDINGS].name) == 0;
        for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
            known =
                known || (qx_op_has_attr(op, attr) && strcmp(qx_attributes[attr].name, name) == 0);
        }
        if (!known && !json_is_null(value)) {
            return name;
        }
    }
    return NULL;
}

bool json_to_attrs(const json_t *object, const case_reading *reading)
{
    if (object != NULL && !json_is_object(object)) {
        json_describe_mismatch(object, "an object", reading->trouble);
        return PROBLEM_AT(reading->trouble, "attrs");
    }
    vector_case *vector = reading->vector;
    qx_attrs *attrs = arena_copy(reading->memory, &(qx_attrs)QX_ATTRS_INIT, 1, sizeof *attrs);
    vector->call.attrs = attrs;
    const char *unknown = unknown_attribute(object, vector->call.op);
    if (unknown != NULL) {
        vector->unknown = arena_print(reading->memory, "attribute %s", unknown);
        return true;
    }
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *attribute = &qx_attributes[attr];
        const json_t *value = json_field(object, attribute->name);
        if (value == NULL) {
            if (attribute->required && qx_reads_attr(vector->call.op, attrs, attr)) {
                return PROBLEM(reading->trouble, "attrs.%s: is missing, and %s needs it",
                               attribute->name, qx_op_name(vector->call.op));
            }
            continue;
        }
        if (!qx_reads_attr(vector->call.op, attrs, attr) && vector->unknown == NULL) {
            return PROBLEM(reading->trouble, "attrs.%s: needs \"padding\":\"explicit\"",
                           attribute->name);
        }
        words read = {0};
        if (!read_value(value, attribute, &read, reading)) {
            return PROBLEM_AT(reading->trouble, "attrs.%s", attribute->name);
        }
        qx_attr_set(attrs, attr, read.each, read.count);
    }
    return true;
}

static void write_integers(FILE *stream, const int32_t *values, size_t count)
{
    fputc('[', stream);
    for (size_t i = 0; i < count; i++) {
        fputs(i != 0 ? "," : "", stream);
        json_write_element(stream, QX_I32, values[i]);
    }
    fputc(']', stream);
}

static void write_value(FILE *stream, const qx_attribute *attribute, const words *value)
{
    const uint64_t low = (uint32_t)value->each[0];
    switch (attribute->kind) {
    case QX_KIND_BOOL:
        fputs(low != 0 ? "true" : "false", stream);
        break;
    case QX_KIND_I32:
        json_write_element(stream, QX_I32, value->each[0]);
        break;
    case QX_KIND_F32:
        json_write_element(stream, QX_F32, (int64_t)low);
        break;
    case QX_KIND_F64:
        json_write_element(stream, QX_F64,
                           (int64_t)(low | (uint64_t)(uint32_t)value->each[1] << 32));
        break;
    case QX_KIND_NAME:
        fprintf(stream, "\"%s\"", qx_name_of(attribute->names, value->each[0]));
        break;
    case QX_KIND_PAIR:
    case QX_KIND_LIST:
        write_integers(stream, value->each, value->count);
        break;
    case QX_KIND_PAIRS:
        fputc('[', stream);
        for (size_t i = 0; i + 1 < value->count; i += 2) {
            fputs(i != 0 ? "," : "", stream);
            write_integers(stream, &value->each[i], 2);
        }
        fputc(']', stream);
        break;
    }
}

void json_write_attrs(FILE *stream, const qx_call *call)
{
    bool opened = false;
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *attribute = &qx_attributes[attr];
        if (qx_reads_attr(call->op, call->attrs, attr) &&
            (attribute->required || !qx_attr_is_default(call->attrs, attr))) {
            words value = {0};
            value.count = qx_attr_get(call->attrs, attr, value.each);
            fprintf(stream, "%s\"%s\":", opened ? "," : ",\"attrs\":{", attribute->name);
            write_value(stream, attribute, &value);
            opened = true;
        }
    }
    if (opened) {
        fputc('}', stream);
    }
}
