// What the layers that only move codes need of their types and shapes.
#include "core/layers.h"
#include "core/shape_rules.h"

qx_status qx_check_pad(const qx_call *call)
{
    QX_TRY(qx_check_one_type(call));
    const qx_list *paddings = &call->attrs->paddings;
    qx_shape padded = call->inputs[0].shape;
    if (paddings->count != 2 * padded.rank) {
        return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "paddings",
                         "must have a pair for each of the input's dimensions");
    }
    for (size_t i = 0; i < paddings->count; i++) {
        if (paddings->values[i] < 0) {
            return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "paddings", "must not be negative");
        }
        if (padded.dims[i / 2] > SIZE_MAX - (size_t)paddings->values[i]) {
            return qx_refuse(call->reason, QX_ERROR_OVERFLOW, "paddings",
                             "make a dimension overflow");
        }
        padded.dims[i / 2] += (size_t)paddings->values[i];
    }
    return qx_check_output_shape(call, &padded);
}

qx_status qx_check_transpose(const qx_call *call)
{
    QX_TRY(qx_check_one_type(call));
    const qx_list *perm = &call->attrs->perm;
    const qx_shape *input = &call->inputs[0].shape;
    qx_shape permuted = {.rank = input->rank};
    uint32_t taken = 0;
    for (size_t d = 0; d < input->rank; d++) {
        if ((uint32_t)perm->values[d] < input->rank) {
            taken |= (uint32_t)1 << perm->values[d];
            permuted.dims[d] = input->dims[perm->values[d]];
        }
    }
    if (perm->count != input->rank || taken + 1 != (uint32_t)1 << input->rank) {
        return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "perm",
                         "must name each of the input's dimensions once");
    }
    return qx_check_output_shape(call, &permuted);
}

qx_status qx_check_reshape(const qx_call *call)
{
    QX_TRY(qx_check_one_type(call));
    if (qx_elements_of(&call->inputs[0]) != qx_elements_of(&call->outputs[0])) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "output",
                         "has another number of elements than the input");
    }
    return QX_OK;
}

size_t qx_axis_of(const qx_call *call)
{
    const int32_t axis = call->attrs->axis;
    return (size_t)(axis < 0 ? axis + (int32_t)call->inputs[0].shape.rank : axis);
}

static qx_status check_type_and_axis(const qx_call *call)
{
    QX_TRY(qx_check_one_type(call));
    const int32_t rank = (int32_t)call->inputs[0].shape.rank;
    if (!call->attrs->has_axis) {
        return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "axis", "is missing");
    }
    if (call->attrs->axis < -rank || call->attrs->axis >= rank) {
        return qx_refuse(call->reason, QX_ERROR_AXIS, "axis", "is outside the inputs' rank");
    }
    return QX_OK;
}

qx_status qx_check_concatenation(const qx_call *call)
{
    QX_TRY(check_type_and_axis(call));
    qx_shape joined = call->inputs[0].shape;
    const size_t axis = qx_axis_of(call);
    for (size_t i = 1; i < call->input_count; i++) {
        qx_shape next = call->inputs[i].shape;
        const size_t length = next.dims[axis];
        next.dims[axis] = joined.dims[axis];
        if (!qx_same_shape(&next, &joined) || length > SIZE_MAX - joined.dims[axis]) {
            return qx_refuse(call->reason, QX_ERROR_SHAPE, "a later input",
                             "differs from the first in more than the axis");
        }
        joined.dims[axis] += length;
    }
    return qx_check_output_shape(call, &joined);
}

qx_status qx_check_split(const qx_call *call)
{
    QX_TRY(check_type_and_axis(call));
    qx_shape piece = call->inputs[0].shape;
    size_t *length = &piece.dims[qx_axis_of(call)];
    if (*length % call->output_count != 0) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "input",
                         "doesn't divide evenly among the outputs");
    }
    *length /= call->output_count;
    for (size_t i = 0; i < call->output_count; i++) {
        QX_TRY(qx_check_shaped(&call->outputs[i], UINT32_MAX, &piece, "output", call->reason));
    }
    return QX_OK;
}

size_t qx_batch_dims_of(const qx_call *call)
{
    const int32_t count = call->attrs->batch_dims;
    return (size_t)(count < 0 ? count + (int32_t)call->inputs[1].shape.rank : count);
}

qx_status qx_check_gather(const qx_call *call)
{
    QX_TRY(check_type_and_axis(call));
    const qx_shape *input = &call->inputs[0].shape;
    const qx_shape *indices = &call->inputs[1].shape;
    const size_t axis = qx_axis_of(call);
    const size_t shared = qx_batch_dims_of(call);
    if (shared > axis || shared > indices->rank) {
        return qx_refuse(call->reason, QX_ERROR_ATTRIBUTE, "batch_dims",
                         "is beyond the axis, or the indices' rank");
    }
    if (memcmp(input->dims, indices->dims, shared * sizeof(size_t)) != 0) {
        return qx_refuse(call->reason, QX_ERROR_SHAPE, "indices",
                         "differ from the input in a batch dimension");
    }
    const size_t own = indices->rank - shared;
    qx_shape gathered = {.rank = input->rank - 1 + own};
    for (size_t d = 0; d < gathered.rank && d < QX_MAX_RANK; d++) {
        gathered.dims[d] = d < axis         ? input->dims[d]
                           : d < axis + own ? indices->dims[d - axis + shared]
                                            : input->dims[d + 1 - own];
    }
    return qx_check_output_shape(call, &gathered);
}
