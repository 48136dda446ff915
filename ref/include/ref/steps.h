// The arithmetic that the reference's operations share, as named steps.
#ifndef REF_STEPS_H
#define REF_STEPS_H

#include "core/layers.h"
#include "core/profiles.h"

// The codes that an output may take.
typedef struct ref_range {
    int64_t min;
    int64_t max;
} ref_range;

// multiplier * 2^(shift - 31)
typedef struct ref_pair {
    int32_t multiplier;
    int32_t shift;
} ref_pair;

typedef struct ref_steps {
    // A real value in units of the scale, before rounding.
    double (*quotient)(double value, double scale);
    // The quotient as an integer; infinities stay, and NaN gives 0.
    double (*round)(double quotient);
    // An integer, or an infinity, held within a range.
    int64_t (*clamp)(double code, ref_range range);
    // A code's real value, before its last rounding to f32.
    double (*decode)(int64_t code, int32_t zero_point, double scale);
    // An activation's end, in steps of the scale, as an integer.
    double (*round_bound)(double quotient);
    // a * b / divisor as a real multiplier: in general, and where conv_multiplier gives it.
    double (*ratio)(double a, double b, double divisor);
    double (*legacy_ratio)(double a, double b, double divisor);
    // A finite real multiplier in fixed point.
    ref_pair (*quantize_multiplier)(double real);
    // A 32-bit accumulator times a pair whose shift is in -31..max_shift.
    int32_t (*rescale)(int32_t accumulator, ref_pair pair);
    int32_t max_shift;
    // The same for 64-bit accumulators, a multiplier >= 0 and a shift in -31..7.
    int32_t (*rescale_wide)(int64_t accumulator, ref_pair pair);
} ref_steps;

const ref_steps *ref_steps_for(const qx_method *method);

// Those of the method by which a known profile quantizes.
const ref_steps *ref_steps_of(qx_profile profile);

// The notation of docs/arithmetic.md.
double ref_fl32(double value);
double ref_away(double value);
double ref_even(double value);
double ref_up(double value);
int32_t ref_sat32(int64_t value);

// up(value / 2^bits) and away(value / 2^bits), for |value| <= 2^62 and bits in 0..62.
int64_t ref_shift_up(int64_t value, int bits);
int64_t ref_shift_away(int64_t value, int bits);

ref_range ref_range_of(qx_type type, bool narrow);

// The channel of an element.
static inline size_t ref_channel_of(const qx_layout *layout, size_t element)
{
    return element / layout->inner % layout->channels;
}

#endif
