// The traits by which mistakes say where they can be made.
#include "groups.h"

bool ref_op_converts(qx_op op)
{
    return op == QX_OP_QUANTIZE || op == QX_OP_DEQUANTIZE || op == QX_OP_REQUANTIZE;
}

bool ref_op_slides(qx_op op)
{
    return qx_op_has_attr(op, QX_ATTR_STRIDE);
}

bool ref_op_convolves(qx_op op)
{
    return qx_op_is_weighted(op) && ref_op_slides(op);
}

bool ref_op_multiplies_matrices(qx_op op)
{
    return ref_definition_of(op)->is_matrix_product;
}

bool ref_op_finishes(qx_op op)
{
    return ref_definition_of(op)->rescaled != NULL || ref_definition_of(op)->products != NULL;
}

bool ref_op_rescales(qx_op op)
{
    return ref_op_finishes(op) &&
           (qx_op_is_weighted(op) ||
            qx_op_has_param(op, QX_PARAM_OUTPUT_MULTIPLIER));
}

bool ref_op_has_tail(qx_op op)
{
    return ref_op_converts(op) ||
           qx_op_has_param(op, QX_PARAM_INPUT2_OFFSET);
}

bool ref_op_has_input_offset(qx_op op)
{
    return qx_op_has_param(op, QX_PARAM_INPUT_OFFSET);
}

bool ref_op_has_activation(qx_op op)
{
    return qx_op_has_attr(op, QX_ATTR_ACTIVATION);
}

bool ref_op_fuses_activation(qx_op op)
{
    return qx_op_is_layer(op) && ref_op_has_activation(op);
}

bool ref_mistake_concerns(const ref_mistake *mistake, qx_op op)
{
    const ref_scope *scope = &mistake->scope;
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->ops[i] == op) {
            return true;
        }
    }
    return scope->trait != NULL && scope->trait(op);
}

bool ref_mistake_applies(const ref_mistake *mistake, qx_op op, qx_profile profile)
{
    // tflm-f64 takes all of tflm's steps.
    const qx_profile like = profile == QX_PROFILE_TFLM_F64 ? QX_PROFILE_TFLM : profile;
    return qx_op_has_profile(op, profile) && profile != QX_PROFILE_EXACT &&
           ref_mistake_concerns(mistake, op) &&
           (mistake->profiles == 0 || (mistake->profiles & QX_BIT(like)) != 0);
}
