// The attributes by number, through which files and transports handle qx_attrs without naming any.
#ifndef QX_CORE_ATTRIBUTES_H
#define QX_CORE_ATTRIBUTES_H

#include <qexact/call.h>

#include "names.h"

typedef enum qx_attr {
#define QX_ATTRIBUTE(ID, ...) QX_ATTR_##ID,
#include "field_table.h"
    QX_ATTR_COUNT
} qx_attr;

typedef enum qx_attr_kind {
    QX_KIND_BOOL,
    QX_KIND_I32,
    QX_KIND_F64,
    QX_KIND_NAME, // a 32-bit enumeration, spelled by its name
    QX_KIND_F32,
    QX_KIND_PAIR,  // int32_t[2]
    QX_KIND_LIST,  // qx_list
    QX_KIND_PAIRS, // qx_list, spelled two by two
} qx_attr_kind;

typedef struct qx_attribute {
    const char *name;
    const qx_names *names;    // for QX_KIND_NAME
    uint16_t offset;          // of the value in qx_attrs
    uint16_t presence_offset; // of the bool that says it is given; 0 if it has a default instead
    qx_attr_kind kind;
    bool required; // files have no default for it
} qx_attribute;

extern const qx_attribute qx_attributes[QX_ATTR_COUNT];

extern const qx_attrs qx_default_attrs; // QX_ATTRS_INIT

// Every attribute is also a short list of 32-bit words; an f64 is its low word, then its high one.
#define QX_ATTR_MAX_WORDS 16

// Returns how many words it wrote.
size_t qx_attr_get(const qx_attrs *attrs, qx_attr attr, int32_t words[QX_ATTR_MAX_WORDS]);

// Also marks the attribute as given. False if it can't have that many words.
bool qx_attr_set(qx_attrs *attrs, qx_attr attr, const int32_t *words, size_t count);

bool qx_attr_is_same(const qx_attrs *a, const qx_attrs *b, qx_attr attr);

// Whether it is as QX_ATTRS_INIT leaves it.
bool qx_attr_is_default(const qx_attrs *attrs, qx_attr attr);

#endif
