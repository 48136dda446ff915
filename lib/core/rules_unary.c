// What softmax, rsqrt and cast need of their types, and the output that logistic and tanh assume.
#include "core/layers.h"
#include "core/shape_rules.h"
#include "core/unary.h"

qx_status qx_check_softmax(const qx_call *call)
{
    const qx_tensor *input = &call->inputs[0];
    QX_TRY(qx_check_type(input, QX_ACTIVATION_TYPES, "input", call->reason));
    QX_TRY(qx_check_type(&call->outputs[0], QX_ONLY(input->type) | QX_ONLY(QX_I16), "output",
                         call->reason));
    if (input->shape.rank == 0) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "input", "must have a last dimension");
    }
    return qx_check_output_shape(call, &input->shape);
}

// LiteRT has a table for i16.
qx_status qx_check_rsqrt(const qx_call *call)
{
    if (call->inputs[0].type == QX_I16 && qx_is_as_litert(call)) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "profile", "doesn't define rsqrt of i16");
    }
    return qx_check_unary(call);
}

qx_status qx_check_cast(const qx_call *call)
{
    const qx_types types = qx_input_operand(call->op, 0)->types;
    QX_TRY(qx_check_type(&call->inputs[0], types, "input", call->reason));
    QX_TRY(qx_check_type(&call->outputs[0], types, "output", call->reason));
    return qx_check_output_shape(call, &call->inputs[0].shape);
}

void qx_assume_usual_output(const qx_call *call, qx_tensor *output)
{
    static const float scales[] = {0x1p-8F, 0x1p-7F};
    const bool is_tanh = call->op == QX_OP_TANH;
    if ((is_tanh || call->op == QX_OP_LOGISTIC) && call->input_count == 1 &&
        call->output_count == 1 && output->type == QX_I8 && output->quantization.count == 1 &&
        !qx_has_float_table(call)) {
        output->quantization.scales = &scales[is_tanh];
        if (is_tanh) {
            output->quantization.zero_points = NULL;
        }
    }
}
