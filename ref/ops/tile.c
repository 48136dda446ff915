// tile: y[p] = x[p mod n], where n is the input's shape.
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        if (ref_code(&e->in[1], d) != (int64_t)(e->out->shape.dims[d] / e->in->shape.dims[d])) {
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
    ref_place place = ref_output_place(e, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        place.at[d] %= e->in->shape.dims[d];
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_tile_definition = {.prepare = prepare, .element = element};
