// split: output k is the kth of equal pieces of the input along an axis.
#include "layer.h"

static int64_t element(const evaluation *e, size_t i)
{
    const qx_shape *piece = &e->out[e->output].shape;
    const size_t axis = qx_axis_of(e->call);
    size_t at[QX_MAX_RANK] = {0};
    ref_coordinates(piece, i, at);
    at[axis] += e->output * piece->dims[axis];
    return ref_code(&e->in[0], ref_element_at(&e->in[0].shape, at));
}

const ref_definition ref_split_definition = {.prepare = ref_prepare_move, .element = element};
