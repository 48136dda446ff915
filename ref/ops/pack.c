// pack: y[o, k, r] = x_k[o, r], where k is at the axis.
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    const size_t axis = qx_new_axis_of(e->call);
    const ref_place place = ref_output_place(e, i);
    ref_place source = {{0}};
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        source.at[d] = place.at[d + (d >= axis)];
    }
    return ref_moved(e, i, &e->in[place.at[axis]], source);
}

const ref_definition ref_pack_definition = {.prepare = ref_prepare_move, .element = element};
