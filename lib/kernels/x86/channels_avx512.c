// AVX-512 kernels that find scales and spread them over lanes.
#include "avx512.h"
#include "core/elements.h"
#include "sweep_avx512.h"

QX_SPECIALIZED __m512i lane_numbers(void)
{
    return _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

// Magnitudes are ordered as their bits are.
QX_SPECIALIZED __m512i raise_to_finite(__m512i maxima, __m512i values)
{
    const __m512i bits = _mm512_and_si512(values, _mm512_set1_epi32(INT32_MAX));
    const __mmask16 finite = _mm512_cmpgt_epi32_mask(_mm512_set1_epi32(0x7f800000), bits);
    return _mm512_mask_max_epi32(maxima, finite, maxima, bits);
}

// The first 16 words, or all if there are fewer.
QX_SPECIALIZED __m512i load_words(const void *words, size_t count)
{
    return qx_load_vector((qx_source){words, 4 * count}, 0);
}

QX_SPECIALIZED void store_words(void *words, size_t count, __m512i vector)
{
    qx_store_vector((qx_sink){words, 4 * count, false}, 0, vector);
}

static inline int32_t largest_in_run(const float *values, size_t length)
{
    __m512i maxima = _mm512_setzero_si512();
    size_t i = 0;
    for (; length - i >= QX_PIECE; i += QX_PIECE) {
        qx_prefetch_ahead((const char *)(values + i), 4 * QX_PIECE);
        QX_EACH_QUARTER(q)
        {
            maxima = raise_to_finite(maxima, _mm512_loadu_si512(values + i + 16 * q));
        }
    }
    for (; i < length; i += 16) {
        maxima = raise_to_finite(maxima, load_words(values + i, length - i));
    }
    return _mm512_reduce_max_epi32(maxima);
}

// A vector holds several runs. Lane r collects run r, one value of it a step.
static void max_abs_of_short_runs(const float *values, size_t runs, size_t length, float *maxima)
{
    const size_t together = 16 / length;
    const __m512i starts = _mm512_mullo_epi32(lane_numbers(), _mm512_set1_epi32((int)length));
    for (size_t run = 0; run < runs; run += together) {
        const size_t count = runs - run < together ? runs - run : together;
        const __m512i magnitudes = raise_to_finite(
            _mm512_setzero_si512(), load_words(values + run * length, count * length));
        __m512i largest = load_words(maxima + run, count);
        __m512i index = starts;
        for (size_t i = 0; i < length; i++) {
            largest = _mm512_max_epi32(largest, _mm512_permutexvar_epi32(index, magnitudes));
            index = _mm512_add_epi32(index, _mm512_set1_epi32(1));
        }
        store_words(maxima + run, count, largest);
    }
}

void qx_avx512_max_abs(const float *values, size_t runs, size_t length, float *maxima)
{
    if (length <= 4) {
        max_abs_of_short_runs(values, runs, length, maxima);
        return;
    }
    for (size_t run = 0; run < runs; run++) {
        const float largest = qx_f32_of_bits(largest_in_run(values + run * length, length));
        maxima[run] = largest > maxima[run] ? largest : maxima[run];
    }
}

QX_SPECIALIZED void raise_lanes(const float *values, size_t count, float *maxima)
{
    store_words(maxima, count,
                raise_to_finite(load_words(maxima, count), load_words(values, count)));
}

void qx_avx512_max_abs_lanes(const float *values, size_t count, float *maxima)
{
    const size_t whole_end = count - count % 16;
    for (size_t i = 0; i < whole_end; i += 16) {
        qx_prefetch_ahead((const char *)(values + i), 64);
        raise_lanes(values + i, 16, maxima + i);
    }
    raise_lanes(values + whole_end, count % 16, maxima + whole_end);
}

// Every store is whole and starts at a lane that is wanted, so it ends within the slack.
void qx_avx512_spread(const void *words, size_t count, size_t times, void *lanes)
{
    const char *from = words;
    char *to = lanes;
    if (times > 8) {
        for (size_t i = 0; i < count; i++) {
            int32_t word = 0;
            memcpy(&word, from + 4 * i, sizeof word);
            for (size_t copy = 0; copy < times; copy += 16) {
                _mm512_storeu_si512(to + 4 * (i * times + copy), _mm512_set1_epi32(word));
            }
        }
        return;
    }
    // Lane l takes word l / times; rounding the reciprocal up keeps that exact for l below 16.
    const __m512i reciprocal = _mm512_set1_epi32((int)(65536 / times + 1));
    const __m512i index = _mm512_srli_epi32(_mm512_mullo_epi32(lane_numbers(), reciprocal), 16);
    const size_t together = 16 / times;
    for (size_t i = 0; i < count; i += together) {
        _mm512_storeu_si512(to + 4 * i * times,
                            _mm512_permutexvar_epi32(index, load_words(from + 4 * i, count - i)));
    }
}
