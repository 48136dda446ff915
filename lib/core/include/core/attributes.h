// The table of attributes, through which files and transports handle qx_attrs without naming any.
#ifndef QX_CORE_ATTRIBUTES_H
#define QX_CORE_ATTRIBUTES_H

#include <qexact/call.h>

#include "names.h"

typedef enum qx_attr {
    QX_ATTR_NARROW,
    QX_ATTR_AXIS,
    QX_ATTR_SCALE_F64,
    QX_ATTR_ACTIVATION,
    QX_ATTR_CHANNELS,
    QX_ATTR_COUNT
} qx_attr;

typedef enum qx_attr_kind {
    QX_KIND_BOOL,
    QX_KIND_I32,
    QX_KIND_F64,
    QX_KIND_NAME, // a 32-bit enumeration, spelled by its name
} qx_attr_kind;

typedef struct qx_attribute {
    const char *name;
    qx_attr_kind kind;
    size_t offset;          // of the value in qx_attrs
    size_t presence_offset; // of the bool that says it is given; 0 if it has a default instead
    const qx_names *names;  // for QX_KIND_NAME
} qx_attribute;

extern const qx_attribute qx_attributes[QX_ATTR_COUNT];

#endif
