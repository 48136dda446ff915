// The traits and the methods by which mistakes say where they can be made.
#include "groups.h"

bool ref_op_converts(qx_op op)
{
    return qx_operation_of(op)->is_conversion;
}

bool ref_op_slides(qx_op op)
{
    return qx_op_is(op, QX_WINDOWED);
}

bool ref_op_convolves(qx_op op)
{
    return qx_op_is_weighted(op) && ref_op_slides(op);
}

bool ref_op_dilates(qx_op op)
{
    return qx_op_has_attr(op, QX_ATTR_DILATION);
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
    return ref_op_finishes(op) && !ref_definition_of(op)->has_own_rescale &&
           (qx_op_has_param(op, QX_PARAM_MULTIPLIERS) ||
            qx_op_has_param(op, QX_PARAM_OUTPUT_MULTIPLIER));
}

bool ref_op_has_tail(qx_op op)
{
    return ref_op_converts(op) || (qx_op_is(op, QX_ELEMENTWISE) && ref_op_finishes(op));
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

bool ref_in_fixed_point(const qx_method *method)
{
    return method->multiplier == QX_MULTIPLIER_PAIR && method->rounding == QX_ROUND_AWAY;
}

bool ref_rounding_twice(const qx_method *method)
{
    return ref_in_fixed_point(method) && method->rescaling == QX_ROUND_TWICE;
}

bool ref_rounding_once(const qx_method *method)
{
    return ref_in_fixed_point(method) && method->rescaling == QX_ROUND_ONCE;
}

bool ref_dividing(const qx_method *method)
{
    return method->divides;
}

bool ref_by_reciprocal(const qx_method *method)
{
    return !method->divides;
}

bool ref_to_even(const qx_method *method)
{
    return method->rounding == QX_ROUND_EVEN;
}

bool ref_scope_has(const ref_scope *scope, qx_op op)
{
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->ops[i] == op) {
            return true;
        }
    }
    return scope->trait != NULL && scope->trait(op);
}

bool ref_mistake_concerns(const ref_mistake *mistake, qx_op op)
{
    return ref_scope_has(&mistake->scope, op);
}

bool ref_mistake_applies(const ref_mistake *mistake, qx_op op, qx_profile profile)
{
    const qx_method *method = qx_operation_of(op) != NULL ? qx_method_of(op, profile) : NULL;
    return method != NULL && method->multiplier != QX_MULTIPLIER_REAL &&
           ref_mistake_concerns(mistake, op) &&
           (mistake->methods == NULL || mistake->methods(method));
}
