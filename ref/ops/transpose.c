// transpose: dimension d of the output is dimension perm[d] of the input.
#include "layer.h"

static int64_t element(const evaluation *e, size_t i)
{
    size_t at[QX_MAX_RANK] = {0};
    size_t source[QX_MAX_RANK] = {0};
    ref_coordinates(&e->out[0].shape, i, at);
    for (size_t d = 0; d < e->out[0].shape.rank; d++) {
        source[e->call->attrs->perm.values[d]] = at[d];
    }
    return ref_code(&e->in[0], ref_element_at(&e->in[0].shape, source));
}

const ref_definition ref_transpose_definition = {.prepare = ref_prepare_move, .element = element};
