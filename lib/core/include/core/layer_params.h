// The params by number, through which files and transports handle qx_params without naming any.
#ifndef QX_CORE_LAYER_PARAMS_H
#define QX_CORE_LAYER_PARAMS_H

#include <qexact/call.h>

typedef enum qx_param {
#define QX_PARAM(ID, ...) QX_PARAM_##ID,
#include "field_table.h"
    QX_PARAM_COUNT
} qx_param;

typedef struct qx_param_field {
    uint16_t offset; // in qx_params: of an int32_t, or of a list's pointer
    bool is_list;
} qx_param_field;

extern const qx_param_field qx_param_fields[QX_PARAM_COUNT];

const char *qx_param_name(qx_param param);

// Of a call whose structure is checked. A curve has only the params of the form that its type
// takes.
bool qx_call_has_param(const qx_call *call, qx_param param);

// The values of one of the call's params, and how many; NULL if the call hasn't that one.
const int32_t *qx_param_values(const qx_call *call, qx_param param, size_t *count);

// How many int32_t the lists of a call's params take. The call's structure is checked.
size_t qx_param_list_words(const qx_call *call);

// Whether a call whose structure is checked has params. A hybrid layer takes its scales instead,
// and plain arithmetic needs neither.
bool qx_call_has_params(const qx_call *call);

// Sets the integers that the operation doesn't have to 0.
void qx_clear_other_params(qx_op op, qx_params *params);

#endif
