// space_to_batch_nd: y[(i bw + j) N + n, h, w, c] = x[n, h bh + i - top, w bw + j - left, c], or
// zy.
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    return ref_blocks_fit(e, &e->in->shape, &e->out->shape);
}

static qx_status prepare(evaluation *e)
{
    return ref_prepare_indexed(e, indices_fit);
}

static int64_t element(const evaluation *e, size_t i)
{
    const qx_shape *shape = &e->in->shape;
    ref_place place = ref_output_place(e, i);
    int64_t inside = (int64_t)(place.at[0] / shape->dims[0]);
    place.at[0] %= shape->dims[0];
    for (size_t d = shape->rank - 2; d >= 1; d--) {
        const int64_t block = ref_code(&e->in[1], d - 1);
        const int64_t p =
            (int64_t)place.at[d] * block + inside % block - ref_code(&e->in[2], 2 * d - 2);
        if (p < 0 || p >= (int64_t)shape->dims[d]) {
            return e->params.output_offset;
        }
        place.at[d] = (size_t)p;
        inside /= block;
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_space_to_batch_nd_definition = {.prepare = prepare, .element = element};
