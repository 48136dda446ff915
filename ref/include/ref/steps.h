// The named steps that the reference's operations are made of. A profile picks one of each.
#ifndef REF_STEPS_H
#define REF_STEPS_H

#include "core/layers.h"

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
    // The channel of an element.
    size_t (*index)(const qx_layout *layout, size_t element);
    // A real value in units of the scale, before rounding.
    double (*quotient)(double value, double scale);
    // The quotient as an integer; infinities stay, and NaN gives 0.
    double (*round)(double quotient);
    // The zero point added. The sum is exact wherever it is inside a type's range.
    double (*offset)(double rounded, int32_t zero_point);
    int64_t (*clamp)(double code, ref_range range);
    // A finite real multiplier in fixed point.
    ref_pair (*fix)(double real);
    // A 32-bit accumulator times a pair whose shift is in -31..max_shift.
    int32_t (*rescale)(int32_t accumulator, ref_pair pair);
    int32_t max_shift;
    // How much of a window's padding goes in front.
    int32_t (*front_padding)(int32_t padding);
    // Where a tap falls for an output position, counted from the start of the padding.
    int64_t (*tap)(const qx_slide *slide, int32_t position, int32_t tap);
    // The code that stands for what lies outside a tensor.
    int32_t (*outside)(int32_t zero_point);
    // The input channel that a depthwise output channel reads.
    size_t (*source_channel)(size_t channel, size_t input_channels, size_t channels);
    // The sum of the products of two rows of integers.
    int64_t (*accumulate)(const double *values, const double *weights, size_t count);
} ref_steps;

// The steps of a known profile.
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

// The rule for 64-bit accumulators, for a multiplier >= 0 and a shift in -31..7.
int32_t ref_rescale_i64(int64_t accumulator, ref_pair pair);

ref_range ref_range_of(qx_type type, bool narrow);

#endif
