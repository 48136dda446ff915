// mirror_pad: the input, with its mirror images around it.
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    const int64_t repeat = e->call->attrs->mode == QX_MIRROR_SYMMETRIC;
    ref_place place = ref_output_place(e, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        const int64_t last = (int64_t)e->in->shape.dims[d] - 1;
        const int64_t p = (int64_t)place.at[d] - e->call->attrs->paddings.values[2 * d];
        place.at[d] = (size_t)(p < 0 ? -p - repeat : p > last ? 2 * last - p + repeat : p);
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_mirror_pad_definition = {.prepare = ref_prepare_move, .element = element};
