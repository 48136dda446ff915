// logistic: 1 / (1 + e^-x).
#include <math.h>

#include "curves.h"
#include "curves16.h"
#include "float_table.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_sigmoid(e, 0x1p-8, -128);
}

static int64_t logistic_of(int64_t v)
{
    const int64_t p = ref_raised(ref_inverse(ref_exponential(v < 0 ? v : -v, 27)), 1);
    return ref_shift_away(v > 0 ? p : v < 0 ? REF_ONE - 1 - p : REF_ONE / 2, 23) - 128;
}

static double logistic_in_f32(double x)
{
    return ref_fl32(1 / ref_fl32(1 + ref_expf(-x)));
}

static int64_t element(const evaluation *e, size_t i)
{
    if (ref_is_exact(e)) {
        const double x = ref_real(e, 0, ref_centred(e, i));
        return ref_exact_curve_code(e, i, 1 / (1 + exp(-x)));
    }
    if (qx_has_float_table(e->call)) {
        return ref_finish(e, i, ref_float_table_steps(e, i, logistic_in_f32));
    }
    if (e->in[0].type == QX_I16) {
        return ref_logistic16(ref_curve16_argument(e, i));
    }
    return ref_sigmoid_code(e, i, logistic_of);
}

const ref_definition ref_logistic_definition = {
    .prepare = prepare, .takes_params = ref_sigmoid_takes_params, .element = element};
