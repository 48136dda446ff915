// choose_scale: the scale and the zero point that spread a range over the codes of a type.
#include <math.h>

#include "evaluation.h"

// Of the range a..b, which includes 0.
static double scale_of_range(const evaluation *e, double a, double b)
{
    return a == b ? 1 : (b - a) / ((double)e->bounds.max - (double)e->bounds.min);
}

static qx_status prepare(evaluation *e)
{
    const float *ends = e->in[0].data;
    if (!isfinite(ends[0]) || !isfinite(ends[1]) || ends[0] > ends[1]) {
        return ref_refuse(e, QX_ERROR_SCALE, "range", "isn't finite, or its min exceeds its max");
    }
    const double a = fmin(ends[0], 0);
    const double b = fmax(ends[1], 0);
    ref_rule(e, a != ends[0] || b != ends[1], "the range is widened to include 0");
    ref_rule(e, a == b, "a range of zero width takes scale 1");

    e->bounds = ref_range_of(e->in[1].type, e->call->attrs->narrow);
    if (ref_fl32(ref_note(e, 0, "scale in double", scale_of_range(e, a, b))) == 0) {
        return ref_refuse(e, QX_ERROR_SCALE, "range", "is so narrow that its scale underflows");
    }
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    (void)i;
    const float *ends = e->in[0].data;
    const double a = fmin(ends[0], 0);
    const double b = fmax(ends[1], 0);
    const double scale = scale_of_range(e, a, b);
    if (e->output == 0) {
        return qx_bits_of_f32((float)scale);
    }
    const double lo = (double)e->bounds.min;
    const double hi = (double)e->bounds.max;
    const bool from_below = fabs(lo) + fabs(a / scale) < fabs(hi) + fabs(b / scale);
    const double zero = from_below ? lo - a / scale : hi - b / scale;
    return a == b ? 0 : e->steps->clamp(e->steps->round(zero), e->bounds);
}

const ref_definition ref_choose_scale_definition = {.prepare = prepare, .element = element};
