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
    // A conversion's scale and zero point for a channel.
    double (*scale)(const qx_tensor *codes, size_t channel);
    int32_t (*zero_point)(const qx_tensor *codes, size_t channel);
    // A real value in units of the scale, before rounding.
    double (*quotient)(double value, double scale);
    // The quotient as an integer; infinities stay, and NaN gives 0.
    double (*round)(double quotient);
    // The zero point added. The sum is exact wherever it is inside a type's range.
    double (*offset)(double rounded, int32_t zero_point);
    int64_t (*clamp)(double code, ref_range range);
    // A code's real value, before its last rounding to f32.
    double (*decode)(int64_t code, int32_t zero_point, double scale);
    // An activation's end, in steps of the scale, as an integer.
    double (*round_bound)(double quotient);
    // a * b / divisor as a real multiplier: in general, and where conv_multiplier gives it.
    double (*ratio)(double a, double b, double divisor);
    double (*legacy_ratio)(double a, double b, double divisor);
    // A finite real multiplier in fixed point.
    ref_pair (*fix)(double real);
    // A 32-bit accumulator times a pair whose shift is in -31..max_shift.
    int32_t (*rescale)(int32_t accumulator, ref_pair pair);
    int32_t max_shift;
    // The same for 64-bit accumulators, a multiplier >= 0 and a shift in -31..7.
    int32_t (*rescale_wide)(int64_t accumulator, ref_pair pair);
    // How much of a window's padding goes in front.
    int32_t (*front_padding)(int32_t padding);
    // Where a tap falls for an output position, counted from the start of the padding.
    int64_t (*tap)(const qx_slide *slide, int32_t position, int32_t tap);
    // The code that stands for what lies outside a tensor.
    int32_t (*outside)(int32_t zero_point);
    // The input channel that a depthwise output channel reads.
    size_t (*source_channel)(size_t channel, size_t input_channels, size_t channels);
    // The sum of the products of two rows of integers; the values have had `offset` added.
    int64_t (*accumulate)(const double *values, int32_t offset, const double *weights,
                          size_t count);
    // What an average pool divides by.
    double (*pool_size)(double taps_inside, const qx_window *window);

    // No profile has these. A mistake can put the steps above in another order with them.
    // In place of round, offset and clamp.
    int64_t (*encode)(const struct ref_steps *steps, double quotient, int32_t zero_point,
                      ref_range range);
    // In place of adding the bias to a 32-bit sum of products and rescaling that.
    int64_t (*scale_sum)(const struct ref_steps *steps, int32_t products, int32_t bias,
                         ref_pair pair);
    // After a layer's params, or a convolution's window, have been worked out.
    void (*alter_params)(qx_params *params, int32_t *lists);
    void (*alter_window)(qx_window *window);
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

ref_range ref_range_of(qx_type type, bool narrow);

#endif
