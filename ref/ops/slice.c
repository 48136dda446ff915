// slice: y[p] = x[begin + p].
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        const int64_t begin = ref_code(&e->in[1], d);
        const int64_t size = ref_code(&e->in[2], d);
        if (begin < 0) {
            return false;
        }
        const int64_t rest = (int64_t)e->in->shape.dims[d] - begin;
        if (size > rest || (size == -1 ? rest : size) != (int64_t)e->out->shape.dims[d]) {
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
        place.at[d] += (size_t)ref_code(&e->in[1], d);
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_slice_definition = {.prepare = prepare, .element = element};
