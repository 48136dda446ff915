// mirror_pad: the input, with its mirror images around it.
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        const int64_t length = (int64_t)e->in->shape.dims[d];
        const int64_t most = length - (e->call->attrs->mode == QX_MODE_REFLECT);
        const int64_t front = ref_code(&e->in[1], 2 * d);
        const int64_t back = ref_code(&e->in[1], 2 * d + 1);
        if (front < 0 || back < 0 || front > most || back > most ||
            front + length + back != (int64_t)e->out->shape.dims[d]) {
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
    const int64_t repeat = e->call->attrs->mode == QX_MODE_SYMMETRIC;
    ref_place place = ref_output_place(e, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        const int64_t last = (int64_t)e->in->shape.dims[d] - 1;
        const int64_t p = (int64_t)place.at[d] - ref_code(&e->in[1], 2 * d);
        place.at[d] = (size_t)(p < 0 ? -p - repeat : p > last ? 2 * last - p + repeat : p);
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_mirror_pad_definition = {.prepare = prepare, .element = element};
