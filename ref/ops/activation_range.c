// activation_range: the lowest and the highest value that an activation lets through.
#include "activation.h"

static qx_status prepare(evaluation *e)
{
    if (e->in[0].type == QX_F32) {
        return QX_OK;
    }
    QX_TRY(ref_check_encoding(e, &e->in[0], "output"));
    return ref_activation_bounds(e, &e->in[0], &e->bounds);
}

static int64_t element(const evaluation *e, size_t i)
{
    if (e->in[0].type != QX_F32) {
        return i == 0 ? e->bounds.min : e->bounds.max;
    }
    double min = 0;
    double max = 0;
    ref_activation_ends(e, &min, &max);
    return qx_bits_of_f32((float)(i == 0 ? min : max));
}

const ref_definition ref_activation_range_definition = {.prepare = prepare, .element = element};
