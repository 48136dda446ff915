// Element counts, broadcasting and layouts.
#include <qexact/shape.h>

#include "core/elements.h"

static qx_status check_shape(const qx_shape *shape)
{
    if (shape == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    return shape->rank > QX_MAX_RANK ? QX_ERROR_SHAPE : QX_OK;
}

qx_status qx_element_count(const qx_shape *shape, size_t *count)
{
    const qx_status status = count == NULL ? QX_ERROR_ARGUMENT : check_shape(shape);
    if (status != QX_OK) {
        return status;
    }
    size_t product = 1;
    bool overflows = false;
    for (size_t i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == 0) {
            *count = 0;
            return QX_OK;
        }
        overflows = overflows || product > (size_t)PTRDIFF_MAX / shape->dims[i];
        product *= shape->dims[i];
    }
    if (overflows) {
        return QX_ERROR_OVERFLOW;
    }
    *count = product;
    return QX_OK;
}

qx_status qx_byte_count(qx_type type, const qx_shape *shape, size_t *bytes)
{
    size_t count = 0;
    const qx_status status = bytes == NULL ? QX_ERROR_ARGUMENT : qx_element_count(shape, &count);
    if (status != QX_OK) {
        return status;
    }
    const size_t element_bytes = qx_bytes_of(type, 1);
    if (element_bytes == 0) {
        return QX_ERROR_TYPE;
    }
    if (count > (size_t)PTRDIFF_MAX / element_bytes) {
        return QX_ERROR_OVERFLOW;
    }
    *bytes = qx_bytes_of(type, count);
    return QX_OK;
}

bool qx_same_shape(const qx_shape *a, const qx_shape *b)
{
    if (check_shape(a) != QX_OK || check_shape(b) != QX_OK || a->rank != b->rank) {
        return false;
    }
    for (size_t i = 0; i < a->rank; i++) {
        if (a->dims[i] != b->dims[i]) {
            return false;
        }
    }
    return true;
}

qx_status qx_broadcast_shape(const qx_shape *a, const qx_shape *b, qx_shape *result)
{
    if (a == NULL || b == NULL || result == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (a->rank > QX_MAX_RANK || b->rank > QX_MAX_RANK) {
        return QX_ERROR_SHAPE;
    }
    qx_shape joined = a->rank > b->rank ? *a : *b;
    const qx_shape *shorter = a->rank > b->rank ? b : a;
    size_t *aligned = joined.dims + (joined.rank - shorter->rank);
    for (size_t i = 0; i < shorter->rank; i++) {
        if (aligned[i] == 1) {
            aligned[i] = shorter->dims[i];
        } else if (shorter->dims[i] != 1 && shorter->dims[i] != aligned[i]) {
            return QX_ERROR_SHAPE;
        }
    }
    *result = joined;
    return QX_OK;
}

qx_status qx_layout_of_axis(const qx_shape *shape, int32_t axis, qx_layout *layout)
{
    size_t count = 0;
    const qx_status status = layout == NULL ? QX_ERROR_ARGUMENT : qx_element_count(shape, &count);
    if (status != QX_OK) {
        return status;
    }
    if (axis < 0 || (size_t)axis >= shape->rank) {
        return QX_ERROR_AXIS;
    }
    // Starting from 0 keeps an empty tensor's other dimensions from overflowing.
    const size_t one = count != 0;
    qx_layout around = {.outer = one, .channels = shape->dims[axis], .inner = one};
    for (size_t i = 0; i < (size_t)axis; i++) {
        around.outer *= shape->dims[i];
    }
    for (size_t i = (size_t)axis + 1; i < shape->rank; i++) {
        around.inner *= shape->dims[i];
    }
    *layout = around;
    return QX_OK;
}

qx_status qx_layout_of_blocks(size_t count, size_t channels, qx_layout *layout)
{
    if (layout == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    const size_t inner = channels == 0 ? 0 : count / channels;
    if (inner * channels != count) {
        return QX_ERROR_SHAPE;
    }
    *layout = (qx_layout){.outer = 1, .channels = channels, .inner = inner};
    return QX_OK;
}
