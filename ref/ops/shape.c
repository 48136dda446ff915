// shape: element i is the input's dimension i.
#include "moves.h"

// The input's scale and zero point play no part.
static qx_status prepare(evaluation *e)
{
    return e->out->type == QX_I64 ? ref_check_encoding(e, e->out, "output") : QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    return (int64_t)e->in[0].shape.dims[i];
}

const ref_definition ref_shape_definition = {.prepare = prepare, .element = element};
