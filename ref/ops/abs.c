// abs: y = finish(rescale(|x - zx|, QM(sx / sy))).
#include "rectifier.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 1));
    return ref_set_scale_ratio(e);
}

static double rescaled(const evaluation *e, size_t i)
{
    const int32_t d = (int32_t)ref_note(e, i, "minus zero point", ref_centred(e, i));
    return ref_to_output_steps(e, i, d < 0 ? -d : d);
}

const ref_definition ref_abs_definition = {.prepare = prepare, .rescaled = rescaled};
