// Cases of quantize_multiplier.
#include <float.h>
#include <math.h>

#include "generate/layer_data.h"

// The magnitude of element i.
typedef double (*real_source)(gen_random *random, size_t i);

static double *fix(gen_builder *b, size_t count, real_source source, const char *why)
{
    double *reals = gen_input(b, gen_list(QX_F64, count))->data;
    gen_output(b, gen_list(QX_I32, count));
    gen_output(b, gen_list(QX_I32, count));
    // Negative multipliers have cases of their own, for ports that take none.
    const bool negative = gen_turn(b, 3) == 1;
    for (size_t i = 0; i < count; i++) {
        reals[i] = negative ? -source(&b->random, i) : source(&b->random, i);
    }
    b->why = arena_print(&b->memory, "%s%s", why, negative ? ", below zero" : "");
    return reals;
}

// A positive double, or one of the two beside it.
static double beside(double value, size_t i)
{
    return qx_f64_of_bits(qx_bits_of_f64(value) + i % 3 - 1);
}

static double tie(gen_random *random, size_t i)
{
    const double multiplier = (double)gen_between(random, 1 << 30, INT32_MAX - 1) + 0.5;
    return beside(ldexp(multiplier, gen_int(random, -31, 30) - 31), i);
}

static double at_carry(size_t i, int shift)
{
    static const double multipliers[] = {0x1p31 - 0.5, 0x1p31, 0x1p31 - 1, 0x1p31 - 0.25};
    return beside(ldexp(multipliers[i / 3 % 4], shift - 31), i);
}

static double carrying(gen_random *random, size_t i)
{
    return at_carry(i, gen_int(random, -30, 29));
}

static double tiny(gen_random *random, size_t i)
{
    static const double ends[] = {0, 0x1p-1074, DBL_MIN, 0x1p-150};
    if (i < 24) {
        return at_carry(i, i < 12 ? -32 : -31);
    }
    return i - 24 < QX_COUNT_OF(ends) ? ends[i - 24] : gen_f64(random, -36, -30);
}

static double huge(gen_random *random, size_t i)
{
    static const double ends[] = {DBL_MAX, 0x1p128, 0x1p63, 0x1p32};
    if (i < 24) {
        return at_carry(i, i < 12 ? 30 : 29);
    }
    return i - 24 < QX_COUNT_OF(ends) ? ends[i - 24] : gen_f64(random, 28, 34);
}

static double each_shift(gen_random *random, size_t i)
{
    const int exponent = (int)(i % 62) - 32;
    return gen_f64(random, exponent, exponent);
}

static void rounding(gen_builder *b)
{
    fix(b, 37, tie, "the 32nd bit is a tie, which goes away from zero, or one double from a tie");
}

static void carry(gen_builder *b)
{
    fix(b, 37, carrying, "a fraction that rounds to 2^31 is halved, and the shift grows");
}

static void clamping(gen_builder *b)
{
    if (gen_turn(b, 2) == 0) {
        fix(b, 37, tiny, "a shift below -31, judged after the carry, gives (0, 0)");
    } else {
        fix(b, 37, huge, "a shift above 30, judged after the carry, is capped in tflm-single only");
    }
}

static void shifts(gen_builder *b)
{
    static const size_t counts[] = {62, 1, 0, 2, 3, 15, 16, 17, 259};
    fix(b, GEN_TURN_OF(b, counts), each_shift,
        "each element has its own shift, positive to the left, and 31 bits of its double");
}

static void refusals(gen_builder *b)
{
    static const uint64_t faults[] = {UINT64_C(0x7ff8000000000000), UINT64_C(0x7ff0000000000000),
                                      UINT64_C(0xfff0000000000000)};
    const uint64_t fault = GEN_TURN_OF(b, faults);
    fix(b, 5, each_shift, "the last multiplier isn't finite")[4] = qx_f64_of_bits(fault);
}

static const gen_family families[] = {
    {GEN_ALL, "rounding", rounding, 12, 6}, {GEN_ALL, "carry", carry, 6, 6},
    {GEN_ALL, "clamping", clamping, 6, 6},  {GEN_ALL, "shifts", shifts, 18, 9},
    {GEN_ALL, "refusals", refusals, 3, 3},  {0},
};

static void fill(gen_builder *b, gen_style style)
{
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const int exponent =
            style == GEN_EXTREMES ? gen_int(&b->random, -34, 29) : gen_int(&b->random, -20, 2);
        const double whole =
            style == GEN_EXTREMES ? INT32_MAX : (double)gen_between(&b->random, 1 << 30, INT32_MAX);
        const double part = style == GEN_TIES ? 0.5 : gen_fraction(&b->random);
        ((double *)b->inputs->data)[i] = ldexp(whole + part, exponent - 31);
    }
}

const gen_operation gen_quantize_multiplier_operation = {
    .families = {families},
    .fill = fill,
};
