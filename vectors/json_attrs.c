// Attributes to and from JSON, by their kind.
#include "json_case.h"

static const qx_attrs defaults = QX_ATTRS_INIT;

static size_t size_of_kind(qx_attr_kind kind)
{
    return kind == QX_KIND_BOOL  ? sizeof(bool)
           : kind == QX_KIND_F64 ? sizeof(double)
                                 : sizeof(int32_t);
}

static bool read_name(const json_t *value, const qx_attribute *attribute, int32_t *number,
                      const case_reading *reading)
{
    if (!json_is_string(value)) {
        return JSON_EXPECTED(value, "a string", reading->trouble);
    }
    *number = qx_value_named(attribute->names, json_string_value(value));
    // A case that expects the attribute to be refused may mean a name that is none.
    if (*number < 0 && reading->vector->error != QX_ERROR_ATTRIBUTE) {
        reading->vector->unknown =
            arena_print(reading->memory, "%s %s", attribute->name, json_string_value(value));
    }
    return true;
}

static bool read_value(const json_t *value, const qx_attribute *attribute, void *field,
                       const case_reading *reading)
{
    int64_t bits = 0;
    switch (attribute->kind) {
    case QX_KIND_BOOL:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) || JSON_EXPECTED(value, "true or false", reading->trouble);
    case QX_KIND_I32:
        return json_to_saturated(value, field, reading->trouble);
    case QX_KIND_F64:
        if (!json_to_element(value, QX_F64, &bits, reading->trouble)) {
            return false;
        }
        qx_store_element(QX_F64, field, 0, bits);
        return true;
    case QX_KIND_NAME:
        return read_name(value, attribute, field, reading);
    }
    return false;
}

static bool op_takes(qx_op op, size_t attr)
{
    return (qx_operation_of(op)->attributes & QX_BIT(attr)) != 0;
}

static const qx_attribute *attribute_named(qx_op op, const char *name)
{
    for (size_t attr = 0; attr < QX_ATTR_COUNT; attr++) {
        if (op_takes(op, attr) && strcmp(qx_attributes[attr].name, name) == 0) {
            return &qx_attributes[attr];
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
    char *attrs = arena_copy(reading->memory, &defaults, 1, sizeof defaults);
    reading->vector->call.attrs = (const qx_attrs *)attrs;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, name, value)
    {
        const qx_attribute *attribute = attribute_named(reading->vector->call.op, name);
        if (attribute == NULL) {
            reading->vector->unknown = arena_print(reading->memory, "attribute %s", name);
            return true;
        }
        if (json_is_null(value)) {
            continue;
        }
        if (!read_value(value, attribute, attrs + attribute->offset, reading)) {
            return PROBLEM_AT(reading->trouble, "attrs.%s", name);
        }
        if (attribute->presence_offset != 0) {
            *(bool *)(attrs + attribute->presence_offset) = true;
        }
    }
    return true;
}

static bool is_given(const qx_attribute *attribute, const char *attrs)
{
    if (attribute->presence_offset != 0) {
        return *(const bool *)(attrs + attribute->presence_offset);
    }
    return memcmp(attrs + attribute->offset, (const char *)&defaults + attribute->offset,
                  size_of_kind(attribute->kind)) != 0;
}

static void write_value(FILE *stream, const qx_attribute *attribute, const void *field)
{
    switch (attribute->kind) {
    case QX_KIND_BOOL:
        fputs(*(const bool *)field ? "true" : "false", stream);
        break;
    case QX_KIND_I32:
        json_write_element(stream, QX_I32, *(const int32_t *)field);
        break;
    case QX_KIND_F64:
        json_write_element(stream, QX_F64, qx_load_element(QX_F64, field, 0));
        break;
    case QX_KIND_NAME:
        fprintf(stream, "\"%s\"", qx_name_of(attribute->names, *(const int32_t *)field));
        break;
    }
}

void json_write_attrs(FILE *stream, const qx_call *call)
{
    const char *attrs = (const char *)call->attrs;
    bool opened = false;
    for (size_t attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *attribute = &qx_attributes[attr];
        if (op_takes(call->op, attr) && is_given(attribute, attrs)) {
            fprintf(stream, "%s\"%s\":", opened ? "," : ",\"attrs\":{", attribute->name);
            write_value(stream, attribute, attrs + attribute->offset);
            opened = true;
        }
    }
    if (opened) {
        fputc('}', stream);
    }
}
