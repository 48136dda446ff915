// The variants of UNIDIRECTIONAL_SEQUENCE_LSTM that TFLite Micro lacks, and so qexact.
#include "tflite.h"

static bool has_any_input(const qx_node *node, size_t first, size_t last)
{
    for (size_t i = first; node->inputs.values != NULL && i <= last && i < node->inputs.count;
         i++) {
        if (node->inputs.values[i] != QX_NO_INDEX) {
            return true;
        }
    }
    return false;
}

const char *qx_tflite_lstm_lacks(qx_flat *flat, qx_flat_table options, const qx_node *node)
{
    enum {
        ACTIVATION = 0,
        DIAGONAL_RECURRENT_TENSORS = 5,
        ACTIVATION_TANH = 4
    };
    const bool has_tanh = qx_flat_scalar(flat, options, ACTIVATION, 1, 0) == ACTIVATION_TANH;
    const bool diagonal = qx_flat_scalar(flat, options, DIAGONAL_RECURRENT_TENSORS, 1, 0) != 0;
    if (has_any_input(node, 2, 2) && !has_any_input(node, 1, 1)) {
        return "couples its input and forget gates (CIFG), which qexact lacks";
    }
    if (has_any_input(node, 9, 11)) {
        return "has peephole weights, which qexact lacks";
    }
    if (has_any_input(node, 16, 17)) {
        return "has a projection, which qexact lacks";
    }
    if (has_any_input(node, 20, 23)) {
        return "has layer normalization, which qexact lacks";
    }
    if (diagonal) {
        return "has diagonal recurrent weights, which qexact lacks";
    }
    return has_tanh ? NULL : "has another activation than tanh, which qexact lacks";
}
