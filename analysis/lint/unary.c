// The checks of the activations, and of the other functions of one operand.
#include <math.h>

#include "analysis/lint.h"
#include "graph/nodes.h"

// A node's call may have the output that the runtime assumes, so this reads the file's.
static void check_assumed_output(linter *lint, lint_site site, double scale, int32_t zero_point,
                                 const char *who)
{
    const qx_tensor *output = &lint->graph->tensors[site.tensor].tensor;
    const double given = usable_scale(output, 0, 1);
    if (isnan(given) || isnan(scale)) {
        return;
    }
    const int32_t own = qx_zero_point_of(output, 0);
    if (given != scale || own != zero_point) {
        lint_report(lint, RULE_RUNTIMES_DIFFER, site, 0,
                    "%s codes of scale %.7g and zero point %d, though the output has %.7g and %d",
                    who, scale, (int)zero_point, given, (int)own);
    }
}

void lint_unary(linter *lint)
{
    const qx_call *call = lint->layer->call;
    const qx_op op = call->op;
    const qx_tensor *input = &call->inputs[0];
    const qx_type type = input->type;
    const lint_site output = {.tensor = lint->layer->node->outputs.values[0]};
    const double scale = usable_scale(input, 0, 1);
    if (isnan(scale)) {
        return;
    }
    const code_range codes = centred_codes(lint, qx_call_input_index(lint->layer->node, 0));
    const char *micro = "unlike LiteRT, TFLite Micro writes";
    if (op == QX_OP_RELU6 && type != QX_U8) {
        check_assumed_output(lint, output, scale, qx_zero_point_of(input, 0), micro);
    } else if (op == QX_OP_TANH && type == QX_I8) {
        check_assumed_output(lint, output, 0x1p-7, 0, micro);
    } else if (op == QX_OP_LOGISTIC && type == QX_I8) {
        check_assumed_output(lint, output, 0x1p-8, qx_zero_point_of(&call->outputs[0], 0), micro);
    } else if (op == QX_OP_SOFTMAX && call->outputs[0].type == QX_U8) {
        check_assumed_output(lint, output, 0x1p-8, 0, "LiteRT's reference kernel writes");
    } else if (op == QX_OP_RSQRT && type == QX_I8 && codes.low < 0) {
        lint_report(lint, RULE_NEGATIVE_ROOT,
                    (lint_site){.tensor = qx_call_input_index(lint->layer->node, 0)}, 0,
                    "%d of its codes are below the zero point", (int)-codes.low);
    } else if (op == QX_OP_RELU || op == QX_OP_RELU6 || op == QX_OP_RELU_N1_TO_1 ||
               op == QX_OP_ABS || op == QX_OP_LEAKY_RELU) {
        lint_multiplier(lint, output, scale / usable_scale(&call->outputs[0], 0, 1), codes);
    }
}
