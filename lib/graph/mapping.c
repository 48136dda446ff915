// The .tflite mapping of each layer and conversion.
#include "mapping.h"

// The words of a row's mapping. The numbers are those of TensorFlow Lite's schema: the operator's
// in BuiltinOperator, and its options' in BuiltinOptions, which are followed by their fields in
// order.
#define CODE(number) .code = (number)
#define OPTIONS(kind, ...) .options_kind = (kind), .options = {__VA_ARGS__}
#define OPTION(attr) (QX_OPTION_WORDS + 2 * QX_ATTR_##attr)
#define WIDTH_HEIGHT(attr) OPTION(attr) + 1, OPTION(attr)
#define SLIDING OPTION(PADDING), WIDTH_HEIGHT(STRIDE)
#define SKIP QX_OPTION_SKIPPED
#define WEIGHTS_FORMAT QX_OPTION_WEIGHTS_FORMAT
#define ASYMMETRIC_INPUTS QX_OPTION_ASYMMETRIC_INPUTS
#define NO_ACTIVATION QX_OPTION_NO_ACTIVATION
#define BIAS_TYPE QX_OPTION_BIAS_TYPE
// For a node's input that must be constant and hold a few integers, and one that isn't read.
#define INPUT_BECOMES(position, attr) .folded = (position) + 1, .folded_into = QX_ATTR_##attr
#define INPUT_IS_DROPPED(position) .folded = (position) + 1, .folded_into = QX_ATTR_COUNT
// For a node that has the call's first two inputs in the other order.
#define FILTER_COMES_FIRST .swaps_first_two = true
#define INPUTS_ARE_ABSENT(positions) .absent = (positions)

#define WITHOUT_BRACKETS(...) __VA_ARGS__

static const qx_mapping mappings[] = {
#define QX_FUNCTION(...)
#define QX_OPERATION(ID, name, rule, mapping, ...) {.op = QX_OP_##ID, WITHOUT_BRACKETS mapping},
#include "core/operation_table.h"
};

const qx_mapping *qx_mapping_of(qx_op op)
{
    for (size_t i = 0; i < QX_COUNT_OF(mappings); i++) {
        if (mappings[i].op == op) {
            return &mappings[i];
        }
    }
    return NULL;
}

const qx_mapping *qx_mapping_of_code(int32_t code, qx_type input)
{
    const qx_mapping *found = NULL;
    for (size_t i = 0; i < QX_COUNT_OF(mappings); i++) {
        if (mappings[i].code == code &&
            (found == NULL ||
             qx_type_in(input, qx_input_operand((qx_op)mappings[i].op, 0)->types))) {
            found = &mappings[i];
        }
    }
    return found;
}
