// SplitMix64, and the distributions that the generators draw from it.
#include "random.h"

#include <math.h>

uint64_t gen_bits(gen_random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

gen_random gen_stream(uint64_t seed, const char *name)
{
    gen_random random = {seed};
    for (const char *letter = name; *letter != '\0'; letter++) {
        const uint64_t mixed = gen_bits(&random);
        random.state = mixed ^ (unsigned char)*letter;
    }
    return (gen_random){gen_bits(&random)};
}

size_t gen_below(gen_random *random, size_t count)
{
    return (size_t)gen_between(random, 0, (int64_t)count - 1);
}

int64_t gen_between(gen_random *random, int64_t min, int64_t max)
{
    const uint64_t count = (uint64_t)max - (uint64_t)min + 1;
    const uint64_t bits = gen_bits(random);
    return (int64_t)((uint64_t)min + (count == 0 ? bits : bits % count));
}

int gen_int(gen_random *random, int min, int max)
{
    return (int)gen_between(random, min, max);
}

bool gen_one_in(gen_random *random, size_t count)
{
    return gen_below(random, count) == 0;
}

int gen_sign(gen_random *random)
{
    return gen_one_in(random, 2) ? 1 : -1;
}

int64_t gen_any_size(gen_random *random, int64_t min, int64_t max)
{
    const int64_t drawn = gen_between(random, min, max);
    int length = 0;
    for (int64_t rest = drawn / 2; rest != 0; rest /= 2) {
        length++;
    }
    const int64_t shortened = drawn / (INT64_C(1) << gen_int(random, 0, length < 62 ? length : 62));
    return shortened < min || shortened > max ? drawn : shortened;
}

double gen_fraction(gen_random *random)
{
    return (double)(gen_bits(random) >> 12) * 0x1p-52;
}

float gen_power_of_two(gen_random *random, int min_exponent, int max_exponent)
{
    return (float)ldexp(1, gen_int(random, min_exponent, max_exponent));
}

float gen_f32(gen_random *random, int min_exponent, int max_exponent)
{
    const double significand = 1 + (double)(gen_bits(random) >> 41) * 0x1p-23;
    return (float)ldexp(significand, gen_int(random, min_exponent, max_exponent));
}

double gen_f64(gen_random *random, int min_exponent, int max_exponent)
{
    const double significand = 1 + gen_fraction(random);
    return ldexp(significand, gen_int(random, min_exponent, max_exponent));
}

void gen_shuffle(gen_random *random, size_t *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        const size_t chosen = gen_below(random, left);
        const size_t item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}
