// The table of attributes.
#include "core/attributes.h"

#define FIELD(field) .name = #field, .offset = offsetof(qx_attrs, field)
#define OPTIONAL(field) FIELD(field), .presence_offset = offsetof(qx_attrs, has_##field)

const qx_attribute qx_attributes[QX_ATTR_COUNT] = {
    [QX_ATTR_NARROW] = {FIELD(narrow), .kind = QX_KIND_BOOL},
    [QX_ATTR_AXIS] = {OPTIONAL(axis), .kind = QX_KIND_I32},
    [QX_ATTR_SCALE_F64] = {OPTIONAL(scale_f64), .kind = QX_KIND_F64},
    [QX_ATTR_ACTIVATION] = {FIELD(activation), .kind = QX_KIND_NAME, .names = &qx_activation_names},
    [QX_ATTR_CHANNELS] = {FIELD(channels), .kind = QX_KIND_I32},
};
