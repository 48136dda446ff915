// Newton's iteration r <- 1.5 r - (a / 2) r^3, where a is the value brought to between 1/4 and 1.
#include "inverse_root.h"

#include <math.h>

static int64_t high(int64_t a, int64_t b)
{
    return ref_shift_up(a * b, 31);
}

ref_pair ref_inverse_root(int32_t value)
{
    if (value <= 1) {
        return (ref_pair){INT32_MAX, 0};
    }
    const int fours = 14 - (ilogb(value) + 1) / 2;
    const int64_t a = (int64_t)ldexp(value, 2 * fours);
    const int64_t half = ref_shift_away(a / 2, 1);
    int64_t r = INT64_C(1) << 28;
    for (int step = 0; step < 5; step++) {
        const int64_t cube = ref_sat32(64 * high(high(r, r), r));
        r = ref_sat32(8 * (high(INT64_C(3) << 27, r) - high(half, cube)));
    }
    const int64_t multiplier = high(r, 1518500250);
    const int shift = fours - 11;
    return shift > 0 ? (ref_pair){(int32_t)(multiplier << shift), 0}
                     : (ref_pair){(int32_t)multiplier, shift};
}
