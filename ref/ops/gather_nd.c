// gather_nd: y[j, r] = x[indices[j, 0], ..., indices[j, k - 1], r].
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    const qx_tensor *indices = &e->in[1];
    const size_t depth = indices->shape.dims[indices->shape.rank - 1];
    for (size_t k = qx_elements_of(indices); k-- > 0;) {
        const int64_t index = ref_code(indices, k);
        if (index < 0 || (uint64_t)index >= e->in->shape.dims[k % depth]) {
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
    const qx_tensor *indices = &e->in[1];
    const size_t last = indices->shape.rank - 1;
    const size_t depth = indices->shape.dims[last];
    const ref_place place = ref_output_place(e, i);
    ref_place index = place;
    ref_place source = {{0}};
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        index.at[last] = d;
        source.at[d] = d < depth
                           ? (size_t)ref_code(indices, ref_element_at(&indices->shape, index.at))
                           : place.at[last + d - depth];
    }
    return ref_moved(e, i, e->in, source);
}

const ref_definition ref_gather_nd_definition = {.prepare = prepare, .element = element};
