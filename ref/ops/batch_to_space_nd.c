// batch_to_space_nd: y[n, h bh + i - top, w bw + j - left, c] = x[(i bw + j) N + n, h, w, c].
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    return ref_blocks_fit(e, &e->out->shape, &e->in->shape);
}

static qx_status prepare(evaluation *e)
{
    return ref_prepare_indexed(e, indices_fit);
}

static int64_t element(const evaluation *e, size_t i)
{
    ref_place place = ref_output_place(e, i);
    size_t inside = 0;
    for (size_t d = 1; d + 1 < e->in->shape.rank; d++) {
        const size_t block = (size_t)ref_code(&e->in[1], d - 1);
        const size_t p = place.at[d] + (size_t)ref_code(&e->in[2], 2 * d - 2);
        inside = inside * block + p % block;
        place.at[d] = p / block;
    }
    place.at[0] += inside * e->out->shape.dims[0];
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_batch_to_space_nd_definition = {.prepare = prepare, .element = element};
