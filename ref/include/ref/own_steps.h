// The steps of a user's own arithmetic, on plain numbers.
#ifndef REF_OWN_STEPS_H
#define REF_OWN_STEPS_H

#include "profile.h"
#include "steps.h"

// round(value + offset) - offset, with the sum exact. Infinities stay, and NaN gives 0.
double ref_round_by(ref_rounding rule, double value, int32_t offset);

// The arithmetic with the parent's multiplier, roundings and accumulator, and the defaults,
// wherever it states none. `wide` is for 64-bit accumulators. The steps below take only such a one.
ref_arithmetic ref_completed(const ref_arithmetic *own, const qx_method *method, bool wide);

// Whether it states anything about the rescale.
bool ref_states_rescale(const ref_arithmetic *own);

// As ref_pair, but a carry may have made the multiplier 2^31.
typedef struct ref_factor {
    int64_t multiplier;
    int32_t shift;
} ref_factor;

// A pair in the arithmetic's form.
ref_factor ref_own_factor(const ref_arithmetic *whole, ref_pair pair);

// A finite real multiplier, rounded straight to that form: ref_own_factor loses nothing of it.
ref_pair ref_own_pair(const ref_arithmetic *whole, double real);

// The first of two roundings: the accumulator, shifted left, times the multiplier, over 2^31.
int64_t ref_own_high_product(const ref_arithmetic *whole, int64_t accumulator, ref_factor factor);

// An accumulator of up to 48 bits, rescaled. The zero point decides the last rounding where the
// arithmetic adds it first, but it isn't in the result.
int32_t ref_own_rescale(const ref_arithmetic *whole, int64_t accumulator, ref_factor factor,
                        int32_t zero_point);

// A sum as the accumulator holds it.
int64_t ref_own_held(const ref_arithmetic *whole, int64_t sum);

#endif
