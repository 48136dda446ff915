// softmax, logistic and tanh, in 32-bit fixed point.
#include <math.h>

#include "layers.h"

#define ONE (INT64_C(1) << 31)

static int64_t times(int64_t a, int64_t b)
{
    return ref_shift_up(a * b, 31);
}

static int64_t raised(int64_t a, int bits)
{
    return ref_sat32(a * (INT64_C(1) << bits));
}

// e^a with 31 fraction bits, for a <= 0 with `fraction` of them: a polynomial around -1/8 for what
// lies within a quarter, times a constant for each further bit.
static int64_t exponential(int64_t a, int fraction)
{
    static const int64_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                      39332535,   720401,     242};
    if (a == 0) {
        return ONE - 1;
    }
    const int64_t quarter = INT64_C(1) << (fraction - 2);
    const int64_t u = (a % quarter + quarter) % quarter - quarter;
    const int64_t t = u * (INT64_C(1) << (31 - fraction)) + (1 << 28);
    const int64_t t2 = times(t, t);
    const int64_t higher = ref_shift_away(times(t2, t2), 2) + times(t2, t);
    const int64_t p = ref_shift_away(times(higher, 715827883) + t2, 1);
    int64_t r = 1895147668 + times(1895147668, t + p);
    for (int j = 0; j < 7; j++) {
        if (((u - a) >> (fraction - 2 + j) & 1) != 0) {
            r = times(r, factors[j]);
        }
    }
    return r;
}

// 2 / (1 + a) with 29 fraction bits, for a in 0..1 with 31: three steps of Newton's method.
static int64_t inverse(int64_t a)
{
    const int64_t g = (a + ONE) / 2;
    int64_t r = 1515870810 + times(g, -1010580540);
    for (int step = 0; step < 3; step++) {
        r += raised(times(r, (1 << 29) - times(g, r)), 2);
    }
    return r;
}

qx_status ref_curve_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    (void)lists;
    const qx_op op = e->call->op;
    QX_TRY(ref_begin_params(e, 1, params));
    if (ref_scale_of(&e->out[0], 0) != (op == QX_OP_TANH ? 0x1p-7 : 0x1p-8)) {
        return ref_refuse(e, QX_ERROR_SCALE, "output", "must have scale 1/256, or 1/128 for tanh");
    }
    if (params->output_offset != (op == QX_OP_TANH ? 0 : -128)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "output",
                          "must have zero point -128, or 0 for tanh");
    }
    double real = ldexp(ref_scale_of(&e->in[0], 0), 27);
    if (op == QX_OP_SOFTMAX) {
        real *= e->call->attrs->beta / 2.0;
        if (!(real > 1)) {
            return ref_refuse(e, QX_ERROR_SCALE, "input",
                              "has a scale whose product with beta isn't above 2^-26");
        }
        real = fmin(real, (e->call->profile == QX_PROFILE_TFLM_SINGLE ? 0x1p30 : 0x1p31) - 1);
    }
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const ref_pair pair = e->steps->fix(real);
    const double cutoff =
        floor(ldexp(op == QX_OP_SOFTMAX ? 31 * 0x1p26 : 15 * 0x1p27, -(int)pair.shift));
    ref_rule(e, op != QX_OP_SOFTMAX && (real < 0.5 || pair.shift > 30),
             "every input scale is valid");
    params->input_multiplier = pair.multiplier;
    params->input_shift = pair.shift;
    params->cutoff = (int32_t)fmin(cutoff, INT32_MAX);
    return QX_OK;
}

static void store_clamped(const evaluation *e, size_t element, double code)
{
    ref_store_code(
        &e->out[0], element,
        e->steps->clamp(ref_note(e, element, "unclamped", code), ref_range_of(QX_I8, false)));
}

static int64_t rescaled_input(const evaluation *e, const qx_params *params, int64_t distance)
{
    return e->steps->rescale((int32_t)distance,
                             (ref_pair){params->input_multiplier, params->input_shift});
}

static int64_t weight_of(const evaluation *e, const qx_params *params, int64_t distance)
{
    return distance < -params->cutoff ? 0 : exponential(rescaled_input(e, params, distance), 26);
}

static void softmax_row(const evaluation *e, const qx_params *params, size_t first, size_t end,
                        int64_t largest)
{
    int64_t sum = 0;
    for (size_t i = first; i < end; i++) {
        sum += ref_shift_away(weight_of(e, params, ref_code(&e->in[0], i) - largest), 12);
    }
    const int bits = ilogb((double)sum) + 1;
    ref_rule(e, bits > 28, "a softmax sum may exceed 28 bits");
    const int64_t normalized = bits <= 32 ? sum << (32 - bits) : sum >> (bits - 32);
    const int64_t reciprocal = raised(inverse(normalized - ONE), 1);
    for (size_t i = first; i < end; i++) {
        const int64_t weight = weight_of(e, params, ref_code(&e->in[0], i) - largest);
        ref_note(e, i, "exponential", (double)weight);
        ref_note(e, i, "sum", (double)sum);
        ref_note(e, i, "reciprocal", (double)reciprocal);
        store_clamped(e, i, (double)ref_shift_away(times(reciprocal, weight), bits + 3) - 128);
    }
}

static double exact_weight_of(const evaluation *e, int64_t distance)
{
    return distance == 0
               ? 1
               : exp((double)distance * ref_scale_of(&e->in[0], 0) * e->call->attrs->beta);
}

static void exact_softmax_row(const evaluation *e, size_t first, size_t end, int64_t largest)
{
    double sum = 0;
    for (size_t i = first; i < end; i++) {
        sum += exact_weight_of(e, ref_code(&e->in[0], i) - largest);
    }
    for (size_t i = first; i < end; i++) {
        store_clamped(
            e, i, ref_away(256 * exact_weight_of(e, ref_code(&e->in[0], i) - largest) / sum) - 128);
    }
}

qx_status ref_softmax(const evaluation *e, const qx_params *params)
{
    const qx_tensor *input = &e->in[0];
    const size_t length = input->shape.dims[input->shape.rank - 1];
    const size_t count = qx_elements_of(input);
    for (size_t first = 0; first < count; first += length) {
        int64_t largest = INT8_MIN;
        for (size_t i = first; i < first + length; i++) {
            largest = ref_code(input, i) > largest ? ref_code(input, i) : largest;
        }
        if (ref_is_exact(e)) {
            exact_softmax_row(e, first, first + length, largest);
        } else {
            softmax_row(e, params, first, first + length, largest);
        }
    }
    return QX_OK;
}

static int64_t logistic_of(int64_t v)
{
    const int64_t p = raised(inverse(exponential(v < 0 ? v : -v, 27)), 1);
    return ref_shift_away(v > 0 ? p : v < 0 ? ONE - 1 - p : ONE / 2, 23) - 128;
}

// Reading v with one fraction bit fewer doubles it.
static int64_t tanh_of(int64_t v)
{
    const int64_t p = raised(inverse(exponential(v < 0 ? v : -v, 26)) - (1 << 29), 2);
    return ref_shift_away(v > 0 ? p : v < 0 ? -p : 0, 24);
}

qx_status ref_logistic_or_tanh(const evaluation *e, const qx_params *params)
{
    const bool is_tanh = e->call->op == QX_OP_TANH;
    const size_t count = qx_elements_of(&e->in[0]);
    for (size_t i = 0; i < count; i++) {
        const int64_t distance = ref_code(&e->in[0], i) + params->input_offset;
        if (ref_is_exact(e)) {
            const double x = (double)distance * ref_scale_of(&e->in[0], 0);
            store_clamped(e, i,
                          is_tanh ? ref_away(128 * tanh(x)) : ref_away(256 / (1 + exp(-x))) - 128);
        } else if (distance <= -params->cutoff || distance >= params->cutoff) {
            store_clamped(e, i, distance <= -params->cutoff ? -128 : 127);
        } else {
            const int64_t v =
                (int64_t)ref_note(e, i, "rescaled", (double)rescaled_input(e, params, distance));
            store_clamped(e, i, (double)(is_tanh ? tanh_of(v) : logistic_of(v)));
        }
    }
    return QX_OK;
}
