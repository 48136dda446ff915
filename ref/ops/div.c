// div: y = finish(rescale((d1 * 2^H) (x) R, m, h - H - B + 1)), where R is the reciprocal of the B
// bits of d2, and (m, h) = QM(s1 / (s2 * sy)).
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "curves.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 2));
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const double dividend = ref_scale_of(&e->in[0], 0);
    const double divisor = ref_scale_of(&e->in[1], 0) * ref_scale_of(&e->out[0], 0);
    const double real = e->method->f32_ratios ? ref_fl32(dividend / ref_fl32(divisor))
                                              : e->steps->ratio(dividend, 1, divisor);
    if (real > FLT_MAX) {
        return ref_refuse(e, QX_ERROR_SCALE, "output",
                          "has a scale that makes the multiplier overflow");
    }
    ref_set_pair(e, real, &e->params.output_multiplier, &e->params.output_shift);
    return QX_OK;
}

static int bit_length(int32_t magnitude)
{
    int bits = 0;
    (void)frexp(magnitude, &bits);
    return bits;
}

static double rescaled(const evaluation *e, size_t i)
{
    const int32_t first = ref_operand(e, 0, i);
    const int32_t second = ref_operand(e, 1, i);
    if (second == 0) {
        ref_rule(e, true, "a division by zero saturates, and 0 / 0 is 0");
        return first * 0x1p17; // beyond every type's codes
    }
    if (ref_is_exact(e)) {
        return ref_in_output_steps(e, ref_real(e, 0, first) / ref_real(e, 1, second));
    }
    const int32_t dividend = second < 0 ? -first : first;
    const int bits = bit_length(abs(second));
    const int headroom = 31 - bit_length(dividend < 0 ? -dividend - 1 : dividend);
    const int64_t reciprocal =
        ref_raised(ref_inverse(abs(second) * (INT64_C(1) << (32 - bits)) - REF_ONE), 1);
    const int64_t quotient = ref_times(dividend * (INT64_C(1) << headroom), reciprocal);
    ref_note(e, i, "reciprocal", (double)reciprocal);
    ref_note(e, i, "quotient", (double)quotient);
    const int64_t shift = (int64_t)e->params.output_shift - headroom - bits + 1;
    ref_rule(e, shift < -31, "a quotient that is shifted by more than 31 bits is 0");
    ref_rule(e, shift > 0, "a quotient may be shifted left");
    return shift < -31 ? 0
                       : ref_rescale(e, i, quotient,
                                     (ref_pair){e->params.output_multiplier, (int32_t)shift});
}

const ref_definition ref_div_definition = {.prepare = prepare, .rescaled = rescaled};
