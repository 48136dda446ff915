// How each operation stands in a .tflite file: the mapping column of the table of operations.
#ifndef QX_GRAPH_MAPPING_H
#define QX_GRAPH_MAPPING_H

#include "core/operations.h"

// What a field of an operator's options is for.
enum {
    QX_OPTION_SKIPPED, // it becomes no attribute
    QX_OPTION_WEIGHTS_FORMAT,
    QX_OPTION_ASYMMETRIC_INPUTS,
    QX_OPTION_NO_ACTIVATION,
    QX_OPTION_BIAS_TYPE,
    QX_OPTION_WORDS, // plus 2 * the attribute that it is, plus 1 for the second word of a pair
};

typedef struct qx_mapping {
    uint8_t op;
    uint8_t code;         // the builtin operator's number
    uint8_t options_kind; // 0 if no option matters
    uint8_t options[7];   // by field id
    uint8_t folded;       // 1 + the position of the input that the call doesn't have; or 0
    uint8_t folded_into;  // the attribute that it becomes, or QX_ATTR_COUNT
    bool swaps_first_two; // of the inputs that the call has
    uint32_t absent; // a bit for each input that a node leaves out, and its call has no place for
} qx_mapping;

// NULL for an operation that no model has.
const qx_mapping *qx_mapping_of(qx_op op);

// Whether its options are ReducerOptions, and its second input the axes.
static inline bool qx_has_reducer_options(qx_op op)
{
    return qx_mapping_of(op) != NULL && qx_mapping_of(op)->options_kind == 27;
}

// Of a builtin operator; where it has several, the one that takes this type of input. NULL if
// qexact lacks it.
const qx_mapping *qx_mapping_of_code(int32_t code, qx_type input);

#endif
