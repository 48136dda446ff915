// split_v: the outputs are pieces of the input along an axis, of the given sizes.
#include "moves.h"

static bool indices_fit(const evaluation *e)
{
    bool has_rest = false;
    for (size_t k = 0; k < e->call->output_count; k++) {
        const int64_t size = ref_code(&e->in[1], k);
        if (size == -1 && !has_rest) {
            has_rest = true;
        } else if (size != (int64_t)e->out[k].shape.dims[qx_axis_of(e->call)]) {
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
    const size_t axis = qx_axis_of(e->call);
    ref_place place = ref_output_place(e, i);
    for (size_t k = 0; k < e->output; k++) {
        place.at[axis] += e->out[k].shape.dims[axis];
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_split_v_definition = {.prepare = prepare, .element = element};
