// The checks of a product of two stacks of matrices.
#include <math.h>

#include "analysis/lint.h"
#include "core/layers.h"
#include "graph/nodes.h"

// Over every column of a constant second operand.
static code_range sums_of_columns(const qx_call *call, code_range first)
{
    const qx_tensor *second = &call->inputs[1];
    const qx_matmul_shape n = qx_matmul_shape_of(call);
    const int64_t zero_point = (int8_t)qx_zero_point_of(second, 0);
    code_range range = {0};
    for (size_t line = 0; n.depth != 0 && line < qx_elements_of(second) / n.depth; line++) {
        code_range sum = {0};
        for (size_t k = 0; k < n.depth; k++) {
            const size_t at = call->attrs->adj_y
                                  ? line * n.depth + k
                                  : (line / n.columns * n.depth + k) * n.columns + line % n.columns;
            const int64_t weight = qx_load_element(second->type, second->data, at) - zero_point;
            const code_range term = products_of(first, (code_range){weight, weight});
            sum = (code_range){sum.low + term.low, sum.high + term.high};
        }
        range.low = sum.low < range.low ? sum.low : range.low;
        range.high = sum.high > range.high ? sum.high : range.high;
    }
    return range;
}

static code_range sums_of(const linter *lint)
{
    const qx_call *call = lint->layer->call;
    const code_range first = centred_codes(lint, qx_call_input_index(lint->layer->node, 0));
    if (call->inputs[1].data != NULL) {
        return sums_of_columns(call, first);
    }
    const code_range term =
        products_of(first, centred_codes(lint, qx_call_input_index(lint->layer->node, 1)));
    // A greater depth overflows 32 bits all the same.
    const int64_t depth = (int64_t)fmin((double)qx_matmul_shape_of(call).depth, 0x1p32);
    return (code_range){term.low * depth, term.high * depth};
}

void lint_matmul(linter *lint)
{
    const qx_call *call = lint->layer->call;
    const lint_site output = {.tensor = qx_call_output_index(lint->layer->node, 0)};
    const double real = usable_scale(&call->inputs[0], 0, 1) *
                        usable_scale(&call->inputs[1], 0, 1) /
                        usable_scale(&call->outputs[0], 0, 1);
    // Sums of i16 have 64 bits, and are never shifted left.
    const code_range sums = call->inputs[0].type == QX_I16 ? (code_range){0} : sums_of(lint);
    if (lint_accumulator(lint, output, sums)) {
        lint_multiplier(lint, output, real, sums);
    }
}
