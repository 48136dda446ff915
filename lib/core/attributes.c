// The table of attributes.
#include "core/attributes.h"

#include <string.h>

#define FIELD(field) .name = #field, .offset = offsetof(qx_attrs, field)
#define OPTIONAL(field) FIELD(field), .presence_offset = offsetof(qx_attrs, has_##field)

const qx_attribute qx_attributes[QX_ATTR_COUNT] = {
    [QX_ATTR_NARROW] = {FIELD(narrow), .kind = QX_KIND_BOOL},
    [QX_ATTR_AXIS] = {OPTIONAL(axis), .kind = QX_KIND_I32},
    [QX_ATTR_SCALE_F64] = {OPTIONAL(scale_f64), .kind = QX_KIND_F64},
    [QX_ATTR_ACTIVATION] = {FIELD(activation), .kind = QX_KIND_NAME, .names = &qx_activation_names},
    [QX_ATTR_CHANNELS] = {FIELD(channels), .kind = QX_KIND_I32},
};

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
    memcpy(words, value, sizeof *words);
    return 1;
}

bool qx_attr_set(qx_attrs *attrs, qx_attr attr, const int32_t *words, size_t count)
{
    const qx_attribute *attribute = &qx_attributes[attr];
    if (count != (attribute->kind == QX_KIND_F64 ? 2 : 1)) {
        return false;
    }
    char *value = (char *)attrs + attribute->offset;
    if (attribute->kind == QX_KIND_BOOL) {
        *(bool *)value = words[0] != 0;
    } else if (attribute->kind == QX_KIND_F64) {
        const uint64_t bits = (uint32_t)words[0] | (uint64_t)(uint32_t)words[1] << 32;
        memcpy(value, &bits, sizeof bits);
    } else {
        memcpy(value, words, count * sizeof *words);
    }
    if (attribute->presence_offset != 0) {
        *(bool *)((char *)attrs + attribute->presence_offset) = true;
    }
    return true;
}

bool qx_attr_is_default(const qx_attrs *attrs, qx_attr attr)
{
    if (qx_attributes[attr].presence_offset != 0) {
        return !*(const bool *)((const char *)attrs + qx_attributes[attr].presence_offset);
    }
    static const qx_attrs defaults = QX_ATTRS_INIT;
    int32_t words[2][QX_ATTR_MAX_WORDS];
    const size_t count = qx_attr_get(attrs, attr, words[0]);
    bool same = count == qx_attr_get(&defaults, attr, words[1]);
    for (size_t i = 0; same && i < count; i++) {
        same = words[0][i] == words[1][i];
    }
    return same;
}
