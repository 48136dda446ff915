// Finds channels' largest magnitudes, and spreads their parameters over lanes, in AVX2.
#include "vectors_avx2.h"

#define EXPONENT_STEP 0x00800000

// Magnitudes are ordered as their bits are. Adding one to the exponent keeps that order, and
// carries infinities and NaNs into the sign bit, so that a signed maximum passes over them.
QX_SPECIALIZED __m256i rank_magnitudes(__m256i values)
{
    return _mm256_add_epi32(_mm256_and_si256(values, _mm256_set1_epi32(INT32_MAX)),
                            _mm256_set1_epi32(EXPONENT_STEP));
}

QX_SPECIALIZED __m256i raise_ranks(__m256i ranks, const float *values)
{
    return _mm256_max_epi32(ranks, rank_magnitudes(qx_load_256(values)));
}

// For ranks that are not negative. A rank of 0, which stands for no value, loses to every maximum.
QX_SPECIALIZED __m256i raise_maxima(__m256i maxima, __m256i ranks)
{
    return _mm256_max_epi32(maxima, _mm256_sub_epi32(ranks, _mm256_set1_epi32(EXPONENT_STEP)));
}

QX_SPECIALIZED __m256i first_lanes(size_t count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int32_t)count),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

// Eight ranks, of which the highest is the run's. The run has at least 8 values.
QX_SPECIALIZED __m256i rank_long_run(const float *values, size_t length)
{
    __m256i even = raise_ranks(_mm256_setzero_si256(), values + length - 8);
    __m256i odd = even;
    size_t next = 0;
    for (; next + 32 <= length; next += 32) {
        qx_prefetch_ahead(values + next);
        qx_prefetch_ahead(values + next + 16);
        even = raise_ranks(raise_ranks(even, values + next), values + next + 16);
        odd = raise_ranks(raise_ranks(odd, values + next + 8), values + next + 24);
    }
    for (; next + 8 < length; next += 8) {
        even = raise_ranks(even, values + next);
    }
    return _mm256_max_epi32(even, odd);
}

// Runs of up to 16 values need no loop, which is most of their cost.
typedef enum run_size {
    UNDER_8_VALUES,
    UP_TO_16_VALUES,
    MANY_VALUES
} run_size;

// The shortest runs read 8 values. The others' ranks become 0, so no highest rank is negative.
QX_SPECIALIZED __m256i rank_run(run_size size, const float *values, size_t length)
{
    if (size == UNDER_8_VALUES) {
        return _mm256_and_si256(rank_magnitudes(qx_load_256(values)), first_lanes(length));
    }
    if (size == UP_TO_16_VALUES) {
        return raise_ranks(raise_ranks(_mm256_setzero_si256(), values), values + length - 8);
    }
    return rank_long_run(values, length);
}

// In each half: the larger of a's first two lanes, of its last two, then the same of b.
QX_SPECIALIZED __m256i larger_of_pairs(__m256i a, __m256i b)
{
    const __m256 x = _mm256_castsi256_ps(a);
    const __m256 y = _mm256_castsi256_ps(b);
    return _mm256_max_epi32(_mm256_castps_si256(_mm256_shuffle_ps(x, y, 0x88)),
                            _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0xdd)));
}

// Lane r is the highest rank of run r.
QX_SPECIALIZED __m256i rank_8_runs(run_size size, const float *values, size_t length)
{
    __m256i pairs[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        pairs[i] = larger_of_pairs(rank_run(size, values + 2 * i * length, length),
                                   rank_run(size, values + (2 * i + 1) * length, length));
    }
    const __m256i first = larger_of_pairs(pairs[0], pairs[1]);
    const __m256i second = larger_of_pairs(pairs[2], pairs[3]);
    return _mm256_max_epi32(_mm256_blend_epi32(first, second, 0xf0),
                            _mm256_permute2x128_si256(first, second, 0x21));
}

void qx_avx2_max_abs(const float *values, size_t runs, size_t length, float *maxima)
{
    size_t run = 0;
    if (length < 8) {
        for (; (run + 7) * length + 8 <= runs * length; run += 8) {
            const __m256i ranks = rank_8_runs(UNDER_8_VALUES, values + run * length, length);
            qx_store_256(maxima + run, raise_maxima(qx_load_256(maxima + run), ranks), false);
        }
        qx_scalar_max_abs(values + run * length, runs - run, length, maxima + run);
        return;
    }
    for (; run + 8 <= runs; run += 8) {
        const __m256i ranks = length <= 16
                                  ? rank_8_runs(UP_TO_16_VALUES, values + run * length, length)
                                  : rank_8_runs(MANY_VALUES, values + run * length, length);
        qx_store_256(maxima + run, raise_maxima(qx_load_256(maxima + run), ranks), false);
    }
    for (; run < runs; run++) {
        __m256i ranks = rank_long_run(values + run * length, length);
        ranks = _mm256_max_epi32(ranks, _mm256_permute2x128_si256(ranks, ranks, 1));
        ranks = larger_of_pairs(ranks, ranks);
        ranks = larger_of_pairs(ranks, ranks);
        const __m256i maximum = _mm256_castps_si256(_mm256_broadcast_ss(maxima + run));
        maxima[run] = _mm256_cvtss_f32(_mm256_castsi256_ps(raise_maxima(maximum, ranks)));
    }
}

QX_SPECIALIZED void raise_8_maxima(const float *values, float *maxima)
{
    const __m256i magnitudes = _mm256_and_si256(qx_load_256(values), _mm256_set1_epi32(INT32_MAX));
    const __m256i finite = _mm256_cmpgt_epi32(_mm256_set1_epi32(0x7f800000), magnitudes);
    qx_store_256(
        maxima, _mm256_max_epi32(qx_load_256(maxima), _mm256_and_si256(magnitudes, finite)), false);
}

void qx_avx2_max_abs_lanes(const float *values, size_t count, float *maxima)
{
    if (count < 8) {
        qx_scalar_max_abs_lanes(values, count, maxima);
        return;
    }
    size_t next = 0;
    for (; next + 16 <= count; next += 16) {
        qx_prefetch_ahead(values + next);
        raise_8_maxima(values + next, maxima + next);
        raise_8_maxima(values + next + 8, maxima + next + 8);
    }
    for (; next < count; next += 8) {
        const size_t first = next < count - 8 ? next : count - 8;
        raise_8_maxima(values + first, maxima + first);
    }
}

// Eight words fill `times` vectors; lane j of them holds word j / times. A vector draws on at most
// four adjacent words, so no shuffle has to cross its halves. Returns the words done.
static size_t spread_by_permuting(const char *words, size_t count, size_t times, char *lanes)
{
    // j * ceil(2^16 / times) >> 16 is j / times while j * times < 2^16.
    const uint32_t reciprocal = 0xffffU / (uint32_t)times + 1;
    __m256i lane_numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    for (size_t vector = 0; vector < times; vector++) {
        const size_t lowest = 8 * vector * reciprocal >> 16;
        const size_t first = lowest < 4 ? lowest : 4;
        const __m256i sources = _mm256_sub_epi32(
            _mm256_mulhi_epu16(lane_numbers, _mm256_set1_epi32((int32_t)reciprocal)),
            _mm256_set1_epi32((int32_t)first));
#pragma GCC unroll 4
        for (size_t group = 0; group < count / 8; group++) {
            const __m256i four = _mm256_broadcastsi128_si256(
                _mm_loadu_si128((const __m128i_u *)(words + 4 * (8 * group + first))));
            qx_store_256(
                lanes + 32 * (group * times + vector),
                _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(four), sources)),
                false);
        }
        lane_numbers = _mm256_add_epi32(lane_numbers, _mm256_set1_epi32(8));
    }
    return count / 8 * 8;
}

void qx_avx2_spread(const void *words, size_t count, size_t times, void *lanes)
{
    // Each word's last store spills into the next word's lanes, or into the slack.
    for (size_t i = times < 16 ? spread_by_permuting(words, count, times, lanes) : 0; i < count;
         i++) {
        int32_t word = 0;
        memcpy(&word, (const char *)words + 4 * i, sizeof word);
        for (size_t copy = 0; copy < times; copy += 8) {
            qx_store_256((char *)lanes + 4 * (i * times + copy), _mm256_set1_epi32(word), false);
        }
    }
}
