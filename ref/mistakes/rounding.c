// Mistakes in dividing and rounding real values.
#include <float.h>
#include <math.h>

#include "groups.h"

static double or_zero(double rounded)
{
    return isnan(rounded) ? 0 : rounded;
}

static double round_to_even(double quotient)
{
    return or_zero(ref_even(quotient));
}

static double round_away(double quotient)
{
    return or_zero(ref_away(quotient));
}

static double round_up(double quotient)
{
    return or_zero(ref_up(quotient));
}

static double round_ties_inward(double quotient)
{
    return or_zero(copysign(-ref_up(-fabs(quotient)), quotient));
}

static double truncate(double quotient)
{
    return or_zero(trunc(quotient));
}

static double round_down(double quotient)
{
    return or_zero(floor(quotient));
}

static double floor_of_plus_half(double quotient)
{
    return or_zero(floor(ref_fl32(quotient + 0.5)));
}

static double add_half_unsigned(double quotient)
{
    return truncate(ref_fl32(quotient + 0.5));
}

static double add_signed_half(double quotient)
{
    return ref_steps_of(QX_PROFILE_POD)->round(quotient);
}

static double by_reciprocal(double value, double scale)
{
    return ref_steps_of(QX_PROFILE_XNNPACK)->quotient(value, scale);
}

static double by_division(double value, double scale)
{
    return ref_fl32(value / scale);
}

static double in_double(double value, double scale)
{
    return value / scale;
}

static double by_unrounded_product(double value, double scale)
{
    return value * ref_fl32(1 / scale);
}

static int64_t offset_then_round(const ref_steps *steps, double quotient, int32_t zero_point,
                                 ref_range range)
{
    return steps->clamp(
        isnan(quotient) ? zero_point : steps->round(ref_fl32(quotient + zero_point)), range);
}

static double decode_fused(int64_t code, int32_t zero_point, double scale)
{
    return fmaf((float)code, (float)scale, (float)(-zero_point * scale));
}

static double decode_term_by_term(int64_t code, int32_t zero_point, double scale)
{
    return ref_fl32((float)code * scale) - ref_fl32(zero_point * scale);
}

static double flushed(double value)
{
    return fabs(value) < FLT_MIN ? copysign(0, value) : value;
}

static double divide_flushed(double value, double scale)
{
    return ref_fl32(flushed(value) / flushed(scale));
}

static double decode_flushed(int64_t code, int32_t zero_point, double scale)
{
    return flushed((float)(code - zero_point) * flushed(scale));
}

#define ROUND_AS_THE_PROFILE                                                                       \
    "Round as the profile does: roundf() for ties away from zero, nearbyintf() for ties to even."

static const ref_mistake mistakes[] = {
    {"ties-to-even", "The port rounds ties to even, as lrintf() and most vector conversions do.",
     "Round ties away from zero, as roundf() does.", ONLY(QUANTIZERS), ref_in_fixed_point,
     .steps.round = round_to_even, .likelihood = REF_COMMON},
    {"ties-away", "The port rounds ties away from zero, as roundf() does.",
     "Round ties to even, as nearbyintf() does.", ALL_AND(qx_op_is_weighted, QX_OP_QUANTIZE),
     ref_to_even, .steps.round = round_away, .likelihood = REF_COMMON},
    {"ties-up", "The port rounds ties toward +infinity, so that -2.5 becomes -2.",
     ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS), .steps.round = round_up},
    {"ties-toward-zero",
     "The port rounds ties toward zero, so that 2.5 becomes 2 and 1.5 becomes 1.",
     ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS), .steps.round = round_ties_inward,
     .likelihood = REF_RARE},
    {"truncation", "The port drops the quotient's fraction, as a cast to int does.",
     ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS), .steps.round = truncate, .likelihood = REF_COMMON},
    {"floor", "The port rounds every quotient down.", ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS),
     .steps.round = round_down},
    {"floor-plus-half",
     "The port computes floor(x + 0.5) in f32, which sends negative ties and 0.49999997 up.",
     ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS), .steps.round = floor_of_plus_half},
    {"add-half-and-truncate",
     "The port adds 0.5 with the quotient's sign in f32 and truncates, which takes 0.49999997 to "
     "1.",
     "Add 0.49999997 with the quotient's sign, or call roundf().", ONLY(QUANTIZERS),
     ref_in_fixed_point, .steps.round = add_signed_half, .likelihood = REF_COMMON},
    {"add-half-whatever-the-sign",
     "The port computes (int)(x + 0.5f), which takes most negative quotients one too high.",
     ROUND_AS_THE_PROFILE, ONLY(QUANTIZERS), .steps.round = add_half_unsigned},
    {"reciprocal", "The port multiplies by 1 / scale instead of dividing by the scale.",
     "Divide in f32: the reciprocal's own rounding moves quotients across ties.", ONLY(QUANTIZERS),
     ref_dividing, .steps.quotient = by_reciprocal, .likelihood = REF_COMMON},
    {"division", "The port divides by the scale where this profile multiplies by its reciprocal.",
     "Round 1 / scale to f32 once, and multiply by that.", ONLY(QX_OP_QUANTIZE), ref_by_reciprocal,
     .steps.quotient = by_division},
    {"quotient-in-double",
     "The port keeps the quotient in double, so it misses the ties that rounding to f32 makes.",
     "Round the quotient to f32 before rounding it to an integer.", ONLY(QUANTIZERS), ref_dividing,
     .steps.quotient = in_double},
    {"ties-to-even-in-double",
     "The port divides in double and rounds ties to even, as Python's round(x / scale) does.",
     "Round the quotient to f32, and then to an integer with ties away from zero.",
     ONLY(QUANTIZERS), ref_in_fixed_point,
     .steps = {.quotient = in_double, .round = round_to_even}},
    {"fma-contraction",
     "The port's compiler fuses x * (1 / scale) + zero_point into one multiply-add before the "
     "rounding.",
     "Round the quotient first and add the zero point as an integer, and build with "
     "-ffp-contract=off.",
     ONLY(QX_OP_QUANTIZE), .steps.quotient = by_unrounded_product,
     .faults.encode = offset_then_round, .likelihood = REF_RARE},
    {"zero-point-before-rounding",
     "The port adds the zero point to the quotient in f32 and then rounds, which moves ties and "
     "loses low bits.",
     "Round the quotient, then add the zero point as an integer.", ONLY(QX_OP_QUANTIZE),
     .faults.encode = offset_then_round, .likelihood = REF_COMMON},
    {"ties-to-even-after-zero-point",
     "The port adds the zero point in f32 and then rounds ties to even, as np.round(x / scale + "
     "zero_point) does.",
     "Round the quotient with ties away from zero, then add the zero point as an integer.",
     ONLY(QX_OP_QUANTIZE), ref_in_fixed_point, .steps.round = round_to_even,
     .faults.encode = offset_then_round},
    {"dequantize-fma",
     "The port dequantizes as one multiply-add of code * scale and a rounded -zero_point * scale.",
     "Subtract the zero point as an integer, then multiply once.", ONLY(QX_OP_DEQUANTIZE),
     .steps.decode = decode_fused},
    {"dequantize-two-products",
     "The port dequantizes as code * scale - zero_point * scale, with each product rounded.",
     "Subtract the zero point as an integer, then multiply once.", ONLY(QX_OP_DEQUANTIZE),
     .steps.decode = decode_term_by_term},
    {"subnormals-flushed", "The port takes subnormal values and scales for zero.",
     "Turn flush-to-zero off, or send tiny scales to scalar code where the vector unit always "
     "flushes.",
     ONLY(QUANTIZERS, QX_OP_DEQUANTIZE), ref_dividing,
     .steps = {.quotient = divide_flushed, .decode = decode_flushed}},
};

const ref_group ref_rounding_mistakes = {"rounding", mistakes, QX_COUNT_OF(mistakes)};
