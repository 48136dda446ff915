// hard_swish: x * relu6(x + 3) / 6 in 16-bit fixed point, as the product of x and a gate in [0, 1].
#include <float.h>
#include <math.h>

#include "core/unary.h"
#include "layer.h"

static double quotient(const evaluation *e, double dividend, double divisor)
{
    return qx_swish_has_f32_ratios(e->call) ? ref_fl32(dividend / divisor) : dividend / divisor;
}

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 1));
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const double fine_scale = ref_fl32(ref_scale_of(&e->in[0], 0) / 128);
    const double to_gate = quotient(e, fine_scale, 3.0 / 32768);
    const double to_output = quotient(e, fine_scale, ref_scale_of(&e->out[0], 0));
    if (to_output >= 1) {
        return ref_refuse(e, QX_ERROR_SCALE, "output",
                          "must have a scale above 1/128 of the input's");
    }
    if (to_gate > FLT_MAX) {
        return ref_refuse(e, QX_ERROR_SCALE, "input",
                          "has a scale that makes the multiplier overflow");
    }
    ref_set_pair(e, to_gate, &e->params.input_multiplier, &e->params.input_shift);
    ref_set_pair(e, to_output, &e->params.output_multiplier, &e->params.output_shift);
    return QX_OK;
}

static double sat16(double value)
{
    return fmin(fmax(value, INT16_MIN), INT16_MAX);
}

static double times(double value, int32_t multiplier)
{
    return ref_up(value * sat16(ref_up(multiplier / 65536.0)) / 32768);
}

// From 16 places on, the runtime's mask of the bits that leave doesn't fit its type.
static double shifted(double value, int32_t shift)
{
    if (shift <= -16) {
        return value < 0 ? -1 : 1;
    }
    return ref_away(ldexp(value, (int)shift));
}

// x / 3, held within [-1, 1), with 15 bits of fraction.
static double third_of(const evaluation *e, double fine)
{
    const ref_pair pair = ref_input_pair(e);
    if (pair.shift <= 0) {
        return shifted(times(fine, pair.multiplier), pair.shift);
    }
    ref_rule(e, pair.shift > 31, "a left shift by 31 places or more saturates");
    return sat16(2 * times(sat16(ldexp(fine, (int)pair.shift - 1)), pair.multiplier));
}

static double rescaled(const evaluation *e, size_t i)
{
    const double d = ref_note(e, i, "minus zero point", ref_centred(e, i));
    if (ref_is_exact(e)) {
        const double x = ref_real(e, 0, d);
        return ref_in_output_steps(e, x * fmin(fmax(x + 3, 0), 6) / 6);
    }
    const ref_pair pair = ref_output_pair(e);
    const double gate = ref_note(e, i, "gate", floor((third_of(e, 128 * d) + 32768) / 2));
    const double linear = ref_note(e, i, "after the multiply", times(128 * d, pair.multiplier));
    return shifted(ref_note(e, i, "times the gate", trunc(gate * linear / 32768)), pair.shift);
}

static bool takes_params(const evaluation *e)
{
    const qx_params *p = &e->params;
    return ref_takes_pair(e, p->input_multiplier, p->input_shift) &&
           ref_takes_pair(e, p->output_multiplier, p->output_shift) && p->output_shift <= 0;
}

const ref_definition ref_hard_swish_definition = {.prepare = prepare,
                                                  .takes_params = takes_params,
                                                  .rescaled = rescaled,
                                                  .has_own_rescale = true};
