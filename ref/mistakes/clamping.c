// Mistakes at the ends of the range, and with zero points.
#include <math.h>

#include "groups.h"

static int64_t saturate(double code, ref_range range)
{
    return ref_steps_of(QX_PROFILE_TFLM)->clamp(code, range);
}

// A narrow range starts at an odd code.
static int64_t clamp_never_narrow(double code, ref_range range)
{
    return saturate(code, (ref_range){range.min - (range.min & 1), range.max});
}

static int64_t clamp_always_narrow(double code, ref_range range)
{
    return saturate(code, (ref_range){range.min + (range.min == INT8_MIN), range.max});
}

// Storing keeps the low bits.
static int64_t wrap(double code, ref_range range)
{
    return range.max > INT16_MAX ? saturate(code, range)
                                 : saturate(code, ref_range_of(QX_I32, false));
}

static int64_t wrap_16_then_clamp(double code, ref_range range)
{
    const int64_t low = ((wrap(code, range) + 0x8000) & 0xffff) - 0x8000;
    return saturate(range.max > UINT8_MAX ? code : (double)low, range);
}

static int64_t cast_as_x86(const ref_steps *steps, double quotient, int32_t zero_point,
                           ref_range range)
{
    const double rounded = steps->round(quotient);
    const bool overflows = range.max <= INT32_MAX && rounded >= 0x1p31;
    return steps->clamp(overflows ? INT32_MIN : rounded + zero_point, range);
}

static int64_t clamp_then_offset(const ref_steps *steps, double quotient, int32_t zero_point,
                                 ref_range range)
{
    return steps->clamp(steps->round(quotient), range) + zero_point;
}

static int64_t clamp_offset_clamp(const ref_steps *steps, double quotient, int32_t zero_point,
                                  ref_range range)
{
    return steps->clamp((double)steps->clamp(steps->round(quotient), range) + zero_point, range);
}

static int64_t encode_plainly(const ref_steps *steps, double quotient, int32_t zero_point,
                              ref_range range)
{
    return steps->clamp(steps->round(quotient) + zero_point, range);
}

static int64_t nan_to_lowest(const ref_steps *steps, double quotient, int32_t zero_point,
                             ref_range range)
{
    return isnan(quotient) ? range.min : encode_plainly(steps, quotient, zero_point, range);
}

static int64_t nan_to_highest(const ref_steps *steps, double quotient, int32_t zero_point,
                              ref_range range)
{
    return isnan(quotient) ? range.max : encode_plainly(steps, quotient, zero_point, range);
}

static int64_t nan_to_code_zero(const ref_steps *steps, double quotient, int32_t zero_point,
                                ref_range range)
{
    return encode_plainly(steps, quotient, isnan(quotient) ? 0 : zero_point, range);
}

#define TEST_FOR_NAN "Test for NaN before the conversion, and give it the zero point."
#define CLAMP_LAST "Add the zero point in 32 bits, and clamp once, after that."

static const ref_mistake clamping[] = {
    {"reaches-minus-128",
     "The port lets narrow codes reach the type's lowest value: -128 where -127 is due.",
     "Clamp to lo + 1 where the range is narrow.", ONLY(QUANTIZERS),
     .steps.clamp = clamp_never_narrow},
    {"stops-at-minus-127", "The port clamps i8 to -127 where -128 is due.",
     "Give up the lowest code only where the range is narrow.",
     ALL_AND(ref_op_finishes, QX_OP_QUANTIZE, QX_OP_REQUANTIZE), .steps.clamp = clamp_always_narrow,
     .likelihood = REF_COMMON},
    {"wraps", "The port stores the low bits of a result that is out of range.",
     "Clamp to the output's range before narrowing.",
     ALL_AND(ref_op_finishes, QX_OP_QUANTIZE, QX_OP_REQUANTIZE), .steps.clamp = wrap,
     .likelihood = REF_COMMON},
    {"wraps-in-16-bits",
     "The port narrows to 16 bits without saturating, and only then clamps to 8.",
     "Narrow with saturation at every step.",
     ALL_AND(ref_op_finishes, QX_OP_QUANTIZE, QX_OP_REQUANTIZE), .steps.clamp = wrap_16_then_clamp,
     .likelihood = REF_RARE},
    {"float-to-int-overflow",
     "The port converts to int32 before it clamps, so a quotient of 2^31 or more lands at the "
     "lowest code.",
     "Clamp in floating point, before the conversion.", ONLY(QUANTIZERS), .project_rule = true,
     .faults.encode = cast_as_x86},
    {"clamp-before-zero-point",
     "The port clamps before it adds the zero point, and lets that sum wrap.", CLAMP_LAST,
     ALL_AND(ref_op_finishes, QX_OP_QUANTIZE), .faults.encode = clamp_then_offset},
    {"clamp-before-and-after-zero-point",
     "The port saturates to the output's range before it adds the zero point, so one end is out of "
     "reach.",
     CLAMP_LAST, ALL_AND(ref_op_finishes, QX_OP_QUANTIZE), .faults.encode = clamp_offset_clamp},
    {"nan-to-lowest", "The port sends NaN to the lowest code, as x86's conversion does.",
     TEST_FOR_NAN, ONLY(QUANTIZERS), .project_rule = true, .faults.encode = nan_to_lowest},
    {"nan-to-highest",
     "The port sends NaN to the highest code, as RISC-V's conversion and a min() taken first do.",
     TEST_FOR_NAN, ONLY(QUANTIZERS), .project_rule = true, .faults.encode = nan_to_highest},
    {"nan-to-zero", "The port sends NaN to code 0, not to the zero point.", TEST_FOR_NAN,
     ONLY(QX_OP_QUANTIZE), .project_rule = true, .faults.encode = nan_to_code_zero},
};

const ref_group ref_clamping_mistakes = {"clamping", clamping, QX_COUNT_OF(clamping)};

static int32_t dropped(const qx_tensor *codes, size_t channel)
{
    (void)codes;
    (void)channel;
    return 0;
}

static int32_t negated(const qx_tensor *codes, size_t channel)
{
    return -qx_zero_point_of(codes, channel);
}

static int32_t low_byte_signed(int64_t value)
{
    return (int32_t)((value + 0x80) & 0xff) - 0x80;
}

static int32_t held_in_i8(const qx_tensor *codes, size_t channel)
{
    return low_byte_signed(qx_zero_point_of(codes, channel));
}

static int32_t of_first_channel(const qx_tensor *codes, size_t channel)
{
    (void)channel;
    return qx_zero_point_of(codes, 0);
}

static int64_t clamp_u8_as_i8(double code, ref_range range)
{
    return saturate(code, range.max == UINT8_MAX ? ref_range_of(QX_I8, false) : range);
}

static int64_t read_signed(const qx_tensor *old, size_t element)
{
    return low_byte_signed(qx_load_element(old->type, old->data, element));
}

static int64_t read_unsigned(const qx_tensor *old, size_t element)
{
    return qx_load_element(old->type, old->data, element) & 0xff;
}

// An i16 copy holds either reading, and the zero point too.
static void reread_bytes(ref_misreading *copy, qx_type type,
                         int64_t (*read)(const qx_tensor *, size_t))
{
    if (copy->inputs[0].type == type && !copy->attrs.has_scale_f64 &&
        qx_method_of_call(&copy->call)->multiplier != QX_MULTIPLIER_Q8) {
        ref_recode_input(copy, 0, QX_I16, read);
    }
}

static void read_u8_as_i8(ref_misreading *copy)
{
    reread_bytes(copy, QX_U8, read_signed);
}

static void read_i8_as_u8(ref_misreading *copy)
{
    reread_bytes(copy, QX_I8, read_unsigned);
}

static const ref_mistake zero_points[] = {
    {"zero-point-dropped", "The port ignores the zero point.",
     "Add it when quantizing, and subtract it when dequantizing.", ALL(ref_op_converts),
     .faults.zero_point = dropped, .likelihood = REF_COMMON},
    {"zero-point-negated",
     "The port takes the zero point with the wrong sign, as if it were an offset.",
     "A value is (code - zero_point) * scale; only an input's offset is minus its zero point.",
     ALL(ref_op_converts), .faults.zero_point = negated},
    {"zero-point-in-8-bits",
     "The port keeps the zero point in an int8_t, which spoils those of u8 above 127 and of i16.",
     "Keep zero points in 32 bits.", ALL(ref_op_converts), .faults.zero_point = held_in_i8,
     .likelihood = REF_RARE},
    {"first-zero-point-for-all", "The port uses channel 0's zero point in every channel.",
     "Index the zero points by channel, as the scales.", ONLY(QX_OP_QUANTIZE, QX_OP_DEQUANTIZE),
     .faults.zero_point = of_first_channel},
    {"u8-as-i8",
     "The port treats u8 codes as i8: it reads them signed, and clamps them to -128..127.",
     "Zero-extend u8, and clamp it to 0..255.", ALL(ref_op_converts), .steps.clamp = clamp_u8_as_i8,
     .misread = read_u8_as_i8, .likelihood = REF_COMMON},
    {"i8-as-u8", "The port reads i8 codes as unsigned, as plain char is on Arm and RISC-V.",
     "Read them through int8_t, and sign-extend.", ONLY(QX_OP_DEQUANTIZE, QX_OP_REQUANTIZE),
     .misread = read_i8_as_u8},
};

const ref_group ref_zero_point_mistakes = {"zero points", zero_points, QX_COUNT_OF(zero_points)};
