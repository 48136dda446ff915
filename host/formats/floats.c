// Floating-point elements of any width.
#include "formats/floats.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HALF_SIGN 0x8000

typedef struct half_format {
    int fraction_bits;
    int min_exponent; // of the smallest normal value
    int64_t infinity;
} half_format;

static half_format half_format_of(qx_type type)
{
    return type == QX_F16 ? (half_format){10, -14, 0x7c00} : (half_format){7, -126, 0x7f80};
}

static double half_magnitude(half_format format, int64_t bits)
{
    if (bits >= format.infinity) {
        return bits == format.infinity ? INFINITY : NAN;
    }
    const int field = (int)(bits >> format.fraction_bits);
    const int binades = field > 0 ? field - 1 : 0;
    const int64_t significand = bits - ((int64_t)binades << format.fraction_bits);
    return ldexp((double)significand, format.min_exponent + binades - format.fraction_bits);
}

static int64_t half_nearest(half_format format, double magnitude)
{
    if (!isfinite(magnitude)) {
        return format.infinity | (isnan(magnitude) ? 1 << (format.fraction_bits - 1) : 0);
    }
    const int exponent = ilogb(fmax(magnitude, ldexp(1, format.min_exponent)));
    // A significand that rounds up to the next power of two carries into the exponent field.
    const int64_t bits = ((int64_t)(exponent - format.min_exponent) << format.fraction_bits) +
                         (int64_t)rint(ldexp(magnitude, format.fraction_bits - exponent));
    return bits < format.infinity ? bits : format.infinity;
}

double float_value(qx_type type, int64_t bits)
{
    if (type == QX_F64) {
        return qx_f64_of_bits((uint64_t)bits);
    }
    if (type == QX_F32) {
        return qx_f32_of_bits((uint32_t)bits);
    }
    const double magnitude = half_magnitude(half_format_of(type), bits & (HALF_SIGN - 1));
    return (bits & HALF_SIGN) != 0 ? -magnitude : magnitude;
}

int64_t float_nearest(qx_type type, double value)
{
    if (type == QX_F64) {
        return (int64_t)qx_bits_of_f64(value);
    }
    if (type == QX_F32) {
        return qx_bits_of_f32((float)value);
    }
    return half_nearest(half_format_of(type), fabs(value)) | (signbit(value) ? HALF_SIGN : 0);
}

// digits * 10^exponent
typedef struct decimal {
    long long digits;
    int exponent;
} decimal;

// These powers of ten are exact doubles, so one product or quotient is correctly rounded.
#define MAX_EXACT_POWER 22

static double times_power_of_ten(double value, int exponent)
{
    static const double powers[MAX_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

static bool reads_back(decimal number, double value, bool single)
{
    double read = 0;
    if (number.digits < 1LL << DBL_MANT_DIG && abs(number.exponent) <= MAX_EXACT_POWER) {
        read = times_power_of_ten((double)number.digits, number.exponent);
    } else {
        char text[48];
        snprintf(text, sizeof text, "%llde%d", number.digits, number.exponent);
        read = strtod(text, NULL);
    }
    return (single ? (double)(float)read : read) == value;
}

// `value` to `precision` significant digits. An f32 needs so few that double arithmetic will do.
static decimal rounded(double value, int precision, bool single)
{
    const int last_place = (int)floor(ilogb(value) * 0.30102999566398120) - precision + 1;
    if (single && abs(last_place) < MAX_EXACT_POWER) {
        const bool one_more =
            times_power_of_ten(value, -last_place) >= times_power_of_ten(1, precision);
        const int exponent = last_place + one_more;
        return (decimal){llrint(times_power_of_ten(value, -exponent)), exponent};
    }
    char text[48];
    snprintf(text, sizeof text, "%.*e", precision - 1, value);
    decimal number = {0, 0};
    const char *at = text;
    for (; *at != 'e'; at++) {
        number.digits = *at == '.' ? number.digits : number.digits * 10 + (*at - '0');
    }
    number.exponent = (int)strtol(at + 1, NULL, 10) - precision + 1;
    return number;
}

static decimal shortest(double value, bool single)
{
    // For a normal value, any decimal shorter than the type's safe digits is those less their
    // zeros.
    const bool normal = value >= (single ? FLT_MIN : DBL_MIN);
    for (int precision = !normal ? 1 : single ? FLT_DIG : DBL_DIG;; precision++) {
        decimal number = rounded(value, precision, single);
        if (precision == DBL_DECIMAL_DIG || reads_back(number, value, single)) {
            return number;
        }
        // A power of two has twice the room above it, so the farther neighbour may still fit.
        number.digits++;
        if (value == ldexp(1, ilogb(value)) && reads_back(number, value, single)) {
            return number;
        }
    }
}

static void write_decimal(decimal number, char *out)
{
    for (; number.digits % 10 == 0; number.digits /= 10) {
        number.exponent++;
    }
    char digits[20]; // last first
    int count = 0;
    for (; number.digits != 0; number.digits /= 10) {
        digits[count++] = (char)('0' + number.digits % 10);
    }
    const int first_place = number.exponent + count - 1;
    const bool plain = first_place >= -4 && first_place < 16;
    const int low = plain ? number.exponent : 1 - count;
    const int high = low + count - 1;
    const int end = plain && low >= 0 ? -1 : low;
    for (int place = high > 0 ? high : 0; place >= end; place--) {
        if (place == -1) {
            *out++ = '.';
        }
        *out++ = (char)(place >= low && place <= high ? digits[place - low] : '0');
    }
    if (!plain) {
        snprintf(out, 6, "e%d", first_place % 1000);
    }
}

static float_text spell(double value, bool single)
{
    if (isnan(value)) {
        return (float_text){"nan"};
    }
    float_text spelled = {""};
    char *out = spelled.text;
    if (signbit(value)) {
        *out++ = '-';
    }
    if (value == 0 || isinf(value)) {
        memcpy(out, value == 0 ? "0.0" : "inf", sizeof "inf");
    } else {
        write_decimal(shortest(fabs(value), single), out);
    }
    return spelled;
}

float_text spell_f32(float value)
{
    return spell(value, true);
}

float_text spell_f64(double value)
{
    return spell(value, false);
}
