// logistic: 1 / (1 + e^-x), in steps of 1/256 from code -128.
#include <math.h>

#include "curves.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_sigmoid(e, 0x1p-8, -128);
}

static int64_t logistic_of(int64_t v)
{
    const int64_t p = ref_raised(ref_inverse(ref_exponential(v < 0 ? v : -v, 27)), 1);
    return ref_shift_away(v > 0 ? p : v < 0 ? REF_ONE - 1 - p : REF_ONE / 2, 23) - 128;
}

static int64_t element(const evaluation *e, size_t i)
{
    if (ref_is_exact(e)) {
        const double x = ref_real(e, 0, ref_centred(e, i));
        return ref_curve_code(e, i, ref_away(256 / (1 + exp(-x))) - 128);
    }
    return ref_sigmoid_code(e, i, logistic_of);
}

const ref_definition ref_logistic_definition = {.prepare = prepare, .element = element};
