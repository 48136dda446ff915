// quantize_multiplier: each real multiplier as a 32-bit multiplier and a shift.
#include <math.h>

#include "evaluation.h"

static qx_status prepare(evaluation *e)
{
    const double *reals = e->in[0].data;
    const size_t count = qx_elements_of(&e->in[0]);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(reals[i])) {
            return ref_refuse(e, QX_ERROR_SCALE, "input", "holds a multiplier that isn't finite");
        }
    }
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const ref_pair pair = e->steps->quantize_multiplier(((const double *)e->in[0].data)[i]);
    return e->output == 0 ? pair.multiplier : pair.shift;
}

const ref_definition ref_quantize_multiplier_definition = {.prepare = prepare, .element = element};
