// broadcast_to: shapes line up at their last dimensions, and a dimension of 1 is repeated.
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    for (size_t d = 0; d < e->out->shape.rank; d++) {
        if (ref_code(&e->in[1], d) != (int64_t)e->out->shape.dims[d]) {
            return false;
        }
    }
    return true;
}

static qx_status prepare(evaluation *e)
{
    return ref_prepare_indexed(e, indices_fit);
}

static int64_t element(const evaluation *e, size_t i)
{
    const qx_shape *shape = &e->in->shape;
    const ref_place place = ref_output_place(e, i);
    ref_place source = {{0}};
    for (size_t d = 0; d < shape->rank; d++) {
        source.at[d] = shape->dims[d] == 1 ? 0 : place.at[d + e->out->shape.rank - shape->rank];
    }
    return ref_moved(e, i, e->in, source);
}

const ref_definition ref_broadcast_to_definition = {.prepare = prepare, .element = element};
