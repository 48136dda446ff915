// space_to_depth: y[n, h, w, (i b + j) C + c] = x[n, h b + i, w b + j, c].
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    const size_t b = (size_t)e->call->attrs->block_size;
    const size_t channels = e->in->shape.dims[3];
    const ref_place p = ref_output_place(e, i);
    const size_t inside = p.at[3] / channels;
    return ref_moved(e, i, e->in,
                     (ref_place){{p.at[0], p.at[1] * b + inside / b, p.at[2] * b + inside % b,
                                  p.at[3] % channels}});
}

const ref_definition ref_space_to_depth_definition = {.prepare = ref_prepare_move,
                                                      .element = element};
