// The table of params, through which files and transports handle qx_params without naming any.
#ifndef QX_CORE_LAYER_PARAMS_H
#define QX_CORE_LAYER_PARAMS_H

#include <qexact/call.h>

// These numbers travel in frames: only ever append.
typedef enum qx_param {
    QX_PARAM_INPUT_OFFSET,
    QX_PARAM_INPUT2_OFFSET,
    QX_PARAM_FILTER_OFFSET,
    QX_PARAM_OUTPUT_OFFSET,
    QX_PARAM_ACTIVATION_MIN,
    QX_PARAM_ACTIVATION_MAX,
    QX_PARAM_PADDING_TOP,
    QX_PARAM_PADDING_LEFT,
    QX_PARAM_LEFT_SHIFT,
    QX_PARAM_INPUT_MULTIPLIER,
    QX_PARAM_INPUT_SHIFT,
    QX_PARAM_INPUT2_MULTIPLIER,
    QX_PARAM_INPUT2_SHIFT,
    QX_PARAM_OUTPUT_MULTIPLIER,
    QX_PARAM_OUTPUT_SHIFT,
    QX_PARAM_CUTOFF,
    QX_PARAM_MULTIPLIERS,
    QX_PARAM_SHIFTS,
    QX_PARAM_F32_MULTIPLIERS,
    QX_PARAM_COUNT
} qx_param;

typedef struct qx_param_field {
    const char *name;
    size_t offset; // in qx_params: of an int32_t, or of a list's pointer
    bool is_list;
} qx_param_field;

extern const qx_param_field qx_param_fields[QX_PARAM_COUNT];

// The values of one of the call's params, and how many; NULL if the call hasn't that one.
const int32_t *qx_param_values(const qx_call *call, qx_param param, size_t *count);

// How many int32_t the lists of a call's params take. The call's structure is checked.
size_t qx_param_list_words(const qx_call *call);

// Whether a call whose structure is checked has params. A hybrid layer takes its scales instead.
bool qx_call_has_params(const qx_call *call);

// Sets the integers that the operation doesn't have to 0.
void qx_clear_other_params(qx_op op, qx_params *params);

#endif
