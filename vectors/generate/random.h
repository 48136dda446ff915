// Random numbers that are the same on every machine.
//
// C leaves the order of arguments, operands and initializers open, so two draws never stand side
// by side in one expression.
#ifndef GENERATE_RANDOM_H
#define GENERATE_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gen_random {
    uint64_t state;
} gen_random;

// The stream that belongs to a seed and a name.
gen_random gen_stream(uint64_t seed, const char *name);

uint64_t gen_bits(gen_random *random);

// 0..count-1, for a count above 0.
size_t gen_below(gen_random *random, size_t count);

// Both ends included.
int64_t gen_between(gen_random *random, int64_t min, int64_t max);
int gen_int(gen_random *random, int min, int max);

bool gen_one_in(gen_random *random, size_t count);

// 1 or -1.
int gen_sign(gen_random *random);

// In min..max, with each length in bits about as likely as any other.
int64_t gen_any_size(gen_random *random, int64_t min, int64_t max);

// In [0, 1).
double gen_fraction(gen_random *random);

// 2^e, and 2^e times a random significand in [1, 2), for an e in min_exponent..max_exponent.
float gen_power_of_two(gen_random *random, int min_exponent, int max_exponent);
float gen_f32(gen_random *random, int min_exponent, int max_exponent);
double gen_f64(gen_random *random, int min_exponent, int max_exponent);

void gen_shuffle(gen_random *random, size_t *items, size_t count);

#endif
