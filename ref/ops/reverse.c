// reverse: along each of the axes, position p comes from n - 1 - p.
#include "moves.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_prepare_move(e));
    ref_rule(e, e->call->attrs->axes.count == 0, "a reverse may have no axes");
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const qx_list *axes = &e->call->attrs->axes;
    const qx_shape *shape = &e->in->shape;
    ref_place place = ref_output_place(e, i);
    for (size_t k = 0; k < axes->count; k++) {
        const size_t d = (size_t)(axes->values[k] + (int32_t)shape->rank) % shape->rank;
        place.at[d] = shape->dims[d] - 1 - place.at[d];
    }
    return ref_moved(e, i, e->in, place);
}

const ref_definition ref_reverse_definition = {.prepare = prepare, .element = element};
