// Accumulators on the ties of fixed-point rescaling.
#include "fixed_edges.h"

#include <math.h>

#define PARTING_TRIES 16

ref_range gen_safe_accumulators(qx_type type, int32_t shift)
{
    const int32_t most = type == QX_I64 ? 47 : 31;
    const int64_t end = INT64_C(1) << (31 - shift < most ? 31 - shift : most);
    return (ref_range){-end, end - 1};
}

double gen_real_of(ref_pair pair)
{
    return ldexp(pair.multiplier, (int)pair.shift - 31);
}

int64_t gen_near_tie_accumulator(gen_random *random, double real, ref_range accumulators)
{
    static const int offsets[] = {0, 0, 0, 1, -1};
    const int64_t start = gen_one_in(random, 2)
                              ? gen_between(random, accumulators.min, accumulators.max)
                              : gen_any_size(random, accumulators.min, accumulators.max);
    const double tie = floor((double)start * real) + 0.5;
    const int offset = offsets[gen_below(random, sizeof offsets / sizeof *offsets)];
    const double solved = ref_away(tie / real) + offset;
    const bool fits = solved >= (double)accumulators.min && solved <= (double)accumulators.max;
    return fits ? (int64_t)solved : start;
}

int64_t gen_tie_accumulator(gen_random *random, int32_t multiplier, int bit, ref_range accumulators)
{
    for (int32_t rest = multiplier; rest % 2 == 0; rest /= 2) {
        bit--;
    }
    const int64_t start = gen_any_size(random, accumulators.min, accumulators.max);
    if (bit < 0) {
        return start;
    }
    const int64_t unit = INT64_C(1) << bit;
    const int64_t solved = start / (2 * unit) * (2 * unit) + gen_sign(random) * unit;
    return solved >= accumulators.min && solved <= accumulators.max ? solved : start;
}

int64_t gen_parting_accumulator(gen_random *random, ref_pair pair, ref_range accumulators)
{
    const ref_steps *twice = ref_steps_of(QX_PROFILE_TFLM);
    const ref_steps *once = ref_steps_of(QX_PROFILE_TFLM_SINGLE);
    int32_t accumulator = 0;
    for (int attempt = 0; attempt < PARTING_TRIES; attempt++) {
        accumulator = (int32_t)gen_near_tie_accumulator(random, gen_real_of(pair), accumulators);
        if (twice->rescale(accumulator, pair) != once->rescale(accumulator, pair)) {
            break;
        }
    }
    return accumulator;
}
