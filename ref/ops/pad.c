// pad: the input, with zy around it.
#include "layer.h"

static int64_t element(const evaluation *e, size_t i)
{
    const qx_shape *shape = &e->in[0].shape;
    size_t at[QX_MAX_RANK] = {0};
    ref_coordinates(&e->out[0].shape, i, at);
    size_t source = 0;
    for (size_t d = 0; d < shape->rank; d++) {
        const size_t front = (size_t)e->call->attrs->paddings.values[2 * d];
        if (at[d] < front || at[d] - front >= shape->dims[d]) {
            return e->params.output_offset;
        }
        source = source * shape->dims[d] + (at[d] - front);
    }
    return ref_code(&e->in[0], source);
}

const ref_definition ref_pad_definition = {.prepare = ref_prepare_move, .element = element};
