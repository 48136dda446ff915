// broadcast_shape: the shape that two shapes broadcast to.
#include "evaluation.h"

// Dimension d of an input whose shape is padded with ones on the left.
static size_t padded_dim(const evaluation *e, size_t input, size_t d)
{
    const qx_shape *shape = &e->in[input].shape;
    const size_t rank = e->out[0].shape.dims[0];
    return d + shape->rank < rank ? 1 : shape->dims[d + shape->rank - rank];
}

static qx_status prepare(evaluation *e)
{
    for (size_t d = 0; d < e->out[0].shape.dims[0]; d++) {
        const size_t a = padded_dim(e, 0, d);
        const size_t b = padded_dim(e, 1, d);
        if (a != b && a != 1 && b != 1) {
            return ref_refuse(e, QX_ERROR_SHAPE, "inputs", "have shapes that don't broadcast");
        }
    }
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const size_t a = padded_dim(e, 0, i);
    return (int64_t)(a == 1 ? padded_dim(e, 1, i) : a);
}

const ref_definition ref_broadcast_shape_definition = {.prepare = prepare, .element = element};
