// Attributes as lists of words.
#include "core/attributes.h"

#include <string.h>

const qx_attribute qx_attributes[QX_ATTR_COUNT] = {
#define QX_ATTRIBUTE(ID, field, ...)                                                               \
    {.name = #field, .offset = offsetof(qx_attrs, field), __VA_ARGS__},
#include "core/field_table.h"
};

const qx_attrs qx_default_attrs = QX_ATTRS_INIT;

static bool is_list(const qx_attribute *attribute)
{
    return attribute->kind == QX_KIND_LIST || attribute->kind == QX_KIND_PAIRS;
}

static size_t fixed_length(const qx_attribute *attribute)
{
    return attribute->kind == QX_KIND_F64 || attribute->kind == QX_KIND_PAIR ? 2 : 1;
}

size_t qx_attr_get(const qx_attrs *attrs, qx_attr attr, int32_t words[QX_ATTR_MAX_WORDS])
{
    const qx_attribute *attribute = &qx_attributes[attr];
    const char *value = (const char *)attrs + attribute->offset;
    if (attribute->kind == QX_KIND_BOOL) {
        words[0] = *(const bool *)value;
        return 1;
    }
    if (attribute->kind == QX_KIND_F64) {
        uint64_t bits = 0;
        memcpy(&bits, value, sizeof bits);
        words[0] = (int32_t)(uint32_t)bits;
        words[1] = (int32_t)(uint32_t)(bits >> 32);
        return 2;
    }
    size_t count = fixed_length(attribute);
    if (is_list(attribute)) {
        const qx_list *list = (const qx_list *)value;
        count = list->count < QX_ATTR_MAX_WORDS ? list->count : QX_ATTR_MAX_WORDS;
        value = (const char *)list->values;
    }
    memcpy(words, value, count * sizeof *words);
    return count;
}

bool qx_attr_set(qx_attrs *attrs, qx_attr attr, const int32_t *words, size_t count)
{
    const qx_attribute *attribute = &qx_attributes[attr];
    if (is_list(attribute) ? count > QX_ATTR_MAX_WORDS : count != fixed_length(attribute)) {
        return false;
    }
    char *value = (char *)attrs + attribute->offset;
    if (attribute->kind == QX_KIND_BOOL) {
        *(bool *)value = words[0] != 0;
    } else if (attribute->kind == QX_KIND_F64) {
        const uint64_t bits = (uint32_t)words[0] | (uint64_t)(uint32_t)words[1] << 32;
        memcpy(value, &bits, sizeof bits);
    } else if (is_list(attribute)) {
        qx_list *list = (qx_list *)value;
        list->count = count;
        memcpy(list->values, words, count * sizeof *words);
    } else {
        memcpy(value, words, count * sizeof *words);
    }
    if (attribute->presence_offset != 0) {
        *(bool *)((char *)attrs + attribute->presence_offset) = true;
    }
    return true;
}

static bool is_given(const qx_attrs *attrs, qx_attr attr)
{
    const size_t offset = qx_attributes[attr].presence_offset;
    return offset == 0 || *(const bool *)((const char *)attrs + offset);
}

bool qx_attr_is_same(const qx_attrs *a, const qx_attrs *b, qx_attr attr)
{
    if (!is_given(a, attr) || !is_given(b, attr)) {
        return is_given(a, attr) == is_given(b, attr);
    }
    int32_t words[2][QX_ATTR_MAX_WORDS];
    const size_t count = qx_attr_get(a, attr, words[0]);
    bool same = count == qx_attr_get(b, attr, words[1]);
    for (size_t i = 0; same && i < count; i++) {
        same = words[0][i] == words[1][i];
    }
    return same;
}

bool qx_attr_is_default(const qx_attrs *attrs, qx_attr attr)
{
    return qx_attr_is_same(attrs, &qx_default_attrs, attr);
}
