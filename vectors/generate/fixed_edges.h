// Solves for accumulators at which ways of rescaling part.
#ifndef GENERATE_FIXED_EDGES_H
#define GENERATE_FIXED_EDGES_H

#include "random.h"
#include "ref/steps.h"

// The accumulators of an i32 or i64 that a shift takes to neither end of i32.
ref_range gen_safe_accumulators(qx_type type, int32_t shift);

// In each of these the multiplier is positive, and the result lies within `accumulators`.

// Its product with `real` is as near to a tie as can be, or one accumulator from that.
int64_t gen_near_tie_accumulator(gen_random *random, double real, ref_range accumulators);

// Its product with the multiplier is an odd multiple of 2^bit: an exact tie of a shift by bit + 1.
// Any accumulator if there is none.
int64_t gen_tie_accumulator(gen_random *random, int32_t multiplier, int bit,
                            ref_range accumulators);

// Rounding once and rounding twice give different results. Near a tie if none is found.
int64_t gen_parting_accumulator(gen_random *random, ref_pair pair, ref_range accumulators);

double gen_real_of(ref_pair pair);

#endif
