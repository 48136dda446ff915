// Mistakes in deriving fixed-point multipliers and in applying them.
#include <math.h>

#include "groups.h"

static int64_t shift_down(int64_t value, int bits)
{
    const int64_t divisor = INT64_C(1) << bits;
    return value / divisor - (value % divisor < 0);
}

static int64_t shift_to_even(int64_t value, int bits)
{
    const int64_t up = ref_shift_up(value, bits);
    const bool tie = bits > 0 && up * (INT64_C(1) << bits) - value == INT64_C(1) << (bits - 1);
    return up - (tie && up % 2 != 0);
}

static int64_t shifted_left(int64_t value, int32_t shift)
{
    return value * (INT64_C(1) << (shift < 0 ? 0 : shift > 31 ? 31 : shift));
}

int32_t ref_round_twice(int32_t accumulator, ref_pair pair, ref_shift_rule *product,
                        ref_shift_rule *last)
{
    const int64_t shifted = ref_sat32(shifted_left(accumulator, pair.shift));
    const int right = pair.shift < -31 ? 31 : pair.shift < 0 ? (int)-pair.shift : 0;
    return (int32_t)last(ref_sat32(product(shifted * pair.multiplier, 31)), right);
}

// gemmlowp's nudge is meant for a division, which truncates.
static int64_t shift_nudged(int64_t value, int bits)
{
    const int64_t half = INT64_C(1) << (bits - 1);
    return shift_down(value + (value >= 0 ? half : 1 - half), bits);
}

static int32_t rounding_twice(int32_t accumulator, ref_pair pair)
{
    return ref_round_twice(accumulator, pair, ref_shift_up, ref_shift_away);
}

static int32_t rounding_once(int32_t accumulator, ref_pair pair)
{
    return pair.shift > 30 ? rounding_twice(accumulator, pair)
                           : ref_steps_of(QX_PROFILE_TFLM_SINGLE)->rescale(accumulator, pair);
}

static int32_t once_ties_to_even(int32_t accumulator, ref_pair pair)
{
    return pair.shift > 30 ? rounding_twice(accumulator, pair)
                           : ref_sat32(shift_to_even((int64_t)accumulator * pair.multiplier,
                                                     31 - (int)pair.shift));
}

static int32_t once_ties_away(int32_t accumulator, ref_pair pair)
{
    return pair.shift > 30 ? rounding_twice(accumulator, pair)
                           : ref_sat32(ref_shift_away((int64_t)accumulator * pair.multiplier,
                                                      31 - (int)pair.shift));
}

static int32_t shift_reversed(int32_t accumulator, ref_pair pair, ref_rescaler *rest)
{
    return rest(accumulator, (ref_pair){pair.multiplier, pair.shift > 31 ? -31 : -pair.shift});
}

static int32_t never_left(int32_t accumulator, ref_pair pair, ref_rescaler *rest)
{
    return rest(accumulator, (ref_pair){pair.multiplier, pair.shift > 0 ? 0 : pair.shift});
}

static int32_t left_after_product(int32_t accumulator, ref_pair pair, ref_rescaler *rest)
{
    return ref_sat32(shifted_left(never_left(accumulator, pair, rest), pair.shift));
}

static int32_t left_wrapping(int32_t accumulator, ref_pair pair, ref_rescaler *rest)
{
    const int64_t low =
        ((shifted_left(accumulator, pair.shift) - INT32_MIN) & UINT32_MAX) + INT32_MIN;
    return never_left((int32_t)low, pair, rest);
}

static int32_t wide_with_all_bits(int64_t accumulator, ref_pair pair)
{
    // The product in two parts, as it can have 79 bits; the lowest 16 never decide the rounding.
    const int64_t limit = INT64_C(1) << 47;
    const int64_t a = accumulator < -limit   ? -limit
                      : accumulator >= limit ? limit - 1
                                             : accumulator;
    const int64_t product =
        a * (pair.multiplier / 65536) + shift_down(a * (pair.multiplier % 65536), 16);
    return ref_sat32(ref_shift_up(product, 15 - (int)pair.shift));
}

static int32_t wide_in_f32(int64_t accumulator, ref_pair pair)
{
    const double multiplier = ref_fl32(ldexp(pair.multiplier, (int)fmin(pair.shift, 64) - 31));
    const double rounded = ref_even(ref_fl32((float)accumulator * multiplier));
    return (int32_t)fmax(INT32_MIN, fmin(rounded, INT32_MAX));
}

static int32_t in_f32(int32_t accumulator, ref_pair pair)
{
    return wide_in_f32(accumulator, pair);
}

static ref_pair right_pair(double real)
{
    return ref_steps_of(QX_PROFILE_TFLM)->quantize_multiplier(real);
}

static ref_pair carry_missed(double real)
{
    int shift = 0;
    const bool carries = ref_away(ldexp(frexp(real, &shift), 31)) == 0x1p31;
    return carries && shift >= -31 ? (ref_pair){INT32_MIN, shift} : right_pair(real);
}

static ref_pair fraction_truncated(double real)
{
    int shift = 0;
    const double fraction = frexp(real, &shift);
    return right_pair(ldexp(trunc(ldexp(fraction, 31)), shift - 31));
}

static ref_pair tiny_kept(double real)
{
    int shift = 0;
    const ref_pair pair = right_pair(frexp(real, &shift));
    return (ref_pair){pair.multiplier, pair.shift + shift};
}

static ref_pair shift_negated(double real)
{
    const ref_pair pair = right_pair(real);
    return (ref_pair){pair.multiplier, -pair.shift};
}

static double f32_product(double a, double b, double divisor)
{
    return isinf(ref_fl32(a * b)) ? a * b / divisor : ref_fl32(a * b) / divisor;
}

static double f32_throughout(double a, double b, double divisor)
{
    const double ratio = f32_product(a, b, divisor);
    return isinf(ref_fl32(ratio)) ? ratio : ref_fl32(ratio);
}

static double exact_product(double a, double b, double divisor)
{
    return a * b / divisor;
}

static void forget_bias(ref_misreading *copy)
{
    copy->inputs[2].type = QX_ABSENT;
}

// Those of sub are f32 already.
static bool rescales_by_f64_ratios(qx_op op)
{
    return ref_op_rescales(op) && op != QX_OP_SUB;
}

#define RESCALING ALL_AND(ref_op_rescales, QX_OP_RESCALE, QX_OP_REQUANTIZE)
#define DERIVING QX_OP_QUANTIZE_MULTIPLIER, QX_OP_CONV_PARAMS
#define SHIFT_AWAY                                                                                 \
    "Round the last shift's ties away from zero: add half, less 1 for a negative value, then "     \
    "shift."
#define MULTIPLY_UP "Add 2^30 to the 64-bit product and shift it right by 31, whatever its sign."
#define LEFT_FIRST "Apply a positive shift to the accumulator, saturating, before the multiply."

static const ref_mistake mistakes[] = {
    {"single-rounding",
     "The port rounds a rescaled accumulator once, where this profile rounds twice.",
     "Round after the multiply and again in the shift, or test against profile tflm-single.",
     RESCALING, ref_rounding_twice, .steps.rescale = rounding_once, .likelihood = REF_COMMON},
    {"double-rounding",
     "The port rounds a rescaled accumulator twice, where this profile rounds once.",
     "Round the 64-bit product once, or test against profile tflm.", RESCALING, ref_rounding_once,
     .steps.rescale = rounding_twice, .likelihood = REF_COMMON},
    {"single-rounding-ties-away",
     "The port rounds a rescaled accumulator once, with ties away from zero.",
     "Follow the profile's rescale: neither of them does that.", RESCALING, ref_in_fixed_point,
     .steps.rescale = once_ties_away},
    {"single-rounding-ties-to-even",
     "The port rounds a rescaled accumulator once, with ties to even, as np.round() does.",
     "Follow the profile's rescale: neither of them does that.", RESCALING, ref_in_fixed_point,
     .steps.rescale = once_ties_to_even},
    {"final-shift-ties-up",
     "The port rounds negative ties up in the final shift, as a bare rounding shift instruction "
     "does.",
     SHIFT_AWAY, RESCALING, ref_rounding_twice, .faults.final_shift = ref_shift_up,
     .likelihood = REF_COMMON},
    {"final-shift-ties-to-even", "The port rounds ties to even in the final shift.", SHIFT_AWAY,
     RESCALING, ref_rounding_twice, .faults.final_shift = shift_to_even, .likelihood = REF_RARE},
    {"final-shift-truncates", "The port's final shift drops the low bits without rounding.",
     SHIFT_AWAY, RESCALING, ref_rounding_twice, .faults.final_shift = shift_down,
     .likelihood = REF_COMMON},
    {"high-multiply-ties-away",
     "The port rounds the high multiply's negative ties away from zero, not up.", MULTIPLY_UP,
     RESCALING, ref_rounding_twice, .faults.product_shift = ref_shift_away, .likelihood = REF_RARE},
    {"high-multiply-truncates", "The port takes the high half of the product without rounding it.",
     MULTIPLY_UP, RESCALING, ref_rounding_twice, .faults.product_shift = shift_down},
    {"high-multiply-nudged-and-shifted",
     "The port adds gemmlowp's signed nudge and then shifts where gemmlowp divides, so negative "
     "products come out one too low.",
     MULTIPLY_UP, RESCALING, ref_rounding_twice, .faults.product_shift = shift_nudged,
     .likelihood = REF_RARE},
    {"shift-sign-reversed",
     "The port shifts right for a positive shift, and left for a negative one.",
     "A positive shift is left; only the legacy u8 pair has it the other way.", RESCALING,
     ref_rounding_twice, .faults.take_shift = shift_reversed},
    {"shift-sign-derived-reversed", "The port gives a multiplier's shift with the opposite sign.",
     "The shift is frexp()'s exponent: negative for a multiplier below one half.", ONLY(DERIVING),
     ref_rounding_twice, .steps.quantize_multiplier = shift_negated},
    {"left-shift-ignored",
     "The port takes every multiplier for less than one, and ignores a positive shift.", LEFT_FIRST,
     RESCALING, ref_rounding_twice, .faults.take_shift = never_left},
    {"left-shift-after-multiply",
     "The port shifts left after the multiply, when the low bits are already gone.", LEFT_FIRST,
     RESCALING, ref_rounding_twice, .faults.take_shift = left_after_product},
    {"left-shift-wraps", "The port lets the accumulator wrap when it shifts it left.", LEFT_FIRST,
     RESCALING, ref_rounding_twice, .project_rule = true, .faults.take_shift = left_wrapping},
    {"i64-full-multiplier",
     "The port multiplies 64-bit accumulators by all 31 bits of the multiplier.",
     "Round the multiplier to 15 bits first, and cap it at 32767.",
     ALL_AND(qx_op_is_weighted, QX_OP_RESCALE, QX_OP_BATCH_MATMUL), ref_in_fixed_point,
     .steps.rescale_wide = wide_with_all_bits},
    {"float-requantization",
     "The port turns the fixed-point multiplier into an f32, scales accumulators by that, and "
     "rounds ties to even.",
     "Multiply and shift in integers, as the profile does.", RESCALING, ref_in_fixed_point,
     .steps.rescale = in_f32, .likelihood = REF_COMMON},
    {"i64-float-requantization", "The port scales 64-bit accumulators in f32, with ties to even.",
     "Multiply in integers by the multiplier rounded to 15 bits, and shift.",
     ALL_AND(qx_op_is_weighted, QX_OP_RESCALE), ref_in_fixed_point,
     .steps.rescale_wide = wide_in_f32},
    {"carry-missed", "The port lets a fraction that rounds up to 2^31 overflow to -2^31.",
     "Where the rounded fraction is 2^31, halve it and add 1 to the shift.", ONLY(DERIVING),
     ref_rounding_twice, .steps.quantize_multiplier = carry_missed},
    {"multiplier-truncated", "The port truncates a multiplier's fraction to 31 bits.",
     "Round it, with ties away from zero.", ONLY(DERIVING), ref_rounding_twice,
     .steps.quantize_multiplier = fraction_truncated},
    {"tiny-multiplier-kept",
     "The port gives a tiny multiplier a shift below -31, which no kernel can apply.",
     "Below a shift of -31, give multiplier 0 and shift 0.", ONLY(DERIVING), ref_rounding_twice,
     .steps.quantize_multiplier = tiny_kept},
    {"product-in-f32", "The port rounds the product of two scales to f32 where it must be exact.",
     "Widen both scales to double before multiplying them.",
     ALL_AND(qx_op_is_weighted, QX_OP_CONV_PARAMS, QX_OP_MUL), ref_in_fixed_point,
     .steps.ratio = f32_product},
    {"multiplier-in-f32",
     "The port derives real multipliers wholly in f32, which keeps 24 of their 31 bits.",
     "Divide the scales in double.",
     ALL_AND(rescales_by_f64_ratios, QX_OP_CONV_PARAMS, QX_OP_CONV_MULTIPLIER, QX_OP_REQUANTIZE),
     ref_in_fixed_point, .steps = {.ratio = f32_throughout, .legacy_ratio = f32_throughout},
     .likelihood = REF_COMMON},
    {"product-in-double",
     "The port keeps the product of two per-tensor scales exact, where this profile rounds it to "
     "f32.",
     "Multiply the two scales in f32, and only then widen.",
     ALL_AND(qx_op_is_weighted, QX_OP_CONV_MULTIPLIER, QX_OP_BATCH_MATMUL), ref_in_fixed_point,
     .steps.legacy_ratio = exact_product, .likelihood = REF_COMMON},
    {"activation-bounds-truncated",
     "The port truncates an activation's bounds when it quantizes them.",
     "Round them, with ties away from zero.", ALL(ref_op_has_activation), ref_in_fixed_point,
     .steps.round_bound = trunc},
    {"activation-bounds-to-even", "The port rounds an activation's bounds with ties to even.",
     "Round them with ties away from zero.", ALL(ref_op_has_activation), ref_in_fixed_point,
     .steps.round_bound = ref_even, .likelihood = REF_RARE},
    {"bias-scale-unchecked",
     "The port accepts a bias whose scale isn't the input's times the filter's.",
     "Refuse one that is off by more than 0.02 of the output's scale.",
     ONLY(QX_OP_CONV_MULTIPLIER, QX_OP_CONV_PARAMS), .project_rule = true, .misread = forget_bias},
};

const ref_group ref_parameter_mistakes = {"parameters", mistakes, QX_COUNT_OF(mistakes)};
