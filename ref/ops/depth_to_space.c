// depth_to_space: y[n, h b + i, w b + j, c] = x[n, h, w, (i b + j) C + c].
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    const size_t b = (size_t)e->call->attrs->block_size;
    const ref_place p = ref_output_place(e, i);
    const size_t inside = p.at[1] % b * b + p.at[2] % b;
    return ref_moved(
        e, i, e->in,
        (ref_place){{p.at[0], p.at[1] / b, p.at[2] / b, inside * e->out->shape.dims[3] + p.at[3]}});
}

const ref_definition ref_depth_to_space_definition = {.prepare = ref_prepare_move,
                                                      .element = element};
