// tanh: in steps of 1/128.
#include <math.h>

#include "curves.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_sigmoid(e, 0x1p-7, 0);
}

// Reading v with one fraction bit fewer doubles it.
static int64_t tanh_of(int64_t v)
{
    const int64_t p = ref_raised(ref_inverse(ref_exponential(v < 0 ? v : -v, 26)) - (1 << 29), 2);
    return ref_shift_away(v > 0 ? p : v < 0 ? -p : 0, 24);
}

static int64_t element(const evaluation *e, size_t i)
{
    if (ref_is_exact(e)) {
        return ref_curve_code(e, i, ref_away(128 * tanh(ref_real(e, 0, ref_centred(e, i)))));
    }
    return ref_sigmoid_code(e, i, tanh_of);
}

const ref_definition ref_tanh_definition = {.prepare = prepare, .element = element};
