// The fast way to 8-bit codes with one scale: no division, and no test of each value.
//
// A NaN, or a quotient beyond 32 bits, converts to INT32_MIN and packs to -32768. A running minimum
// notices that, and the stretch is done again stepwise. Any other quotient that packing saturates
// is far outside every 8-bit range, on the right side.
#include "vectors_avx2.h"

// Values between two looks at the minimum.
#define CHECKED_VALUES ((size_t)1024)
// Values done stepwise after a failed look, which bounds the work wasted on data full of NaNs.
#define REDONE_VALUES (4 * CHECKED_VALUES)

// What is constant in each copy of the loop.
typedef struct shortcut_kind {
    qx_type type;
    bool divides; // and rounds ties away; else multiplies and rounds them to even
    bool narrow;
} shortcut_kind;

typedef struct shortcut_avx2 {
    __m256 high;
    __m256 low;
    __m256i zero_point;
} shortcut_avx2;

// With h = scale / 2, high + low is 1 / h to about 48 bits, and fma(x, high, x * low) rounds x / h
// once, from within 2^-47 of it. That can differ from fl32(x / h), but never across an odd integer
// below 512: this was tried around each of them for all 2^23 significands of the scale. Truncating
// keeps that side, and multiplying by 16385 / 32768 then halves with ties away from zero.
QX_SPECIALIZED __m256i shortcut_16_values(shortcut_kind kind, const shortcut_avx2 *with,
                                          const float *values, __m256i *minimum)
{
    __m256i wide[2];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        const __m256 x = _mm256_loadu_ps(values + 8 * i);
        wide[i] =
            kind.divides
                ? _mm256_cvttps_epi32(_mm256_fmadd_ps(x, with->high, _mm256_mul_ps(x, with->low)))
                : _mm256_cvtps_epi32(_mm256_mul_ps(x, with->high));
    }
    const __m256i packed = _mm256_packs_epi32(wide[0], wide[1]);
    *minimum = _mm256_min_epi16(*minimum, packed);
    const __m256i rounded =
        kind.divides ? _mm256_mulhrs_epi16(packed, _mm256_set1_epi16(16385)) : packed;
    return _mm256_adds_epi16(rounded, with->zero_point);
}

QX_SPECIALIZED void shortcut_64_values(shortcut_kind kind, bool streams, const shortcut_avx2 *with,
                                       const float *values, char *codes, __m256i *minimum)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < 64; i += 32) {
        if (streams) {
            qx_prefetch_ahead(values + i);
            qx_prefetch_ahead(values + i + 16);
        } else if (kind.narrow) {
            // Weights whose scales are being chosen: fetch the next group while this one computes.
            qx_prefetch_next_group(values + i);
            qx_prefetch_next_group(values + i + 16);
        }
        const __m256i first = shortcut_16_values(kind, with, values + i, minimum);
        const __m256i second = shortcut_16_values(kind, with, values + i + 16, minimum);
        const __m256i bytes = qx_pack_bytes(kind.type, first, second);
        qx_store_256(codes + i,
                     kind.narrow ? _mm256_max_epi8(bytes, _mm256_set1_epi8(-127)) : bytes, streams);
    }
}

QX_SPECIALIZED bool shortcut_failed(__m256i minimum)
{
    return _mm256_movemask_epi8(_mm256_cmpeq_epi16(minimum, _mm256_set1_epi16(INT16_MIN))) != 0;
}

typedef struct shortcut_call {
    const qx_quantizer *how;
    const float *values;
    float factor;
    int32_t zero_point;
    char *codes;
} shortcut_call;

static void redo_stepwise(const shortcut_call *call, size_t first, size_t count)
{
    qx_avx2_quantize_stepwise(call->how, call->values + first, count, call->factor,
                              call->zero_point, call->codes + first);
}

QX_SPECIALIZED shortcut_avx2 prepare_shortcut(shortcut_kind kind, const shortcut_call *call)
{
    shortcut_avx2 with = {.high = _mm256_set1_ps(call->factor),
                          .zero_point = _mm256_set1_epi16((int16_t)call->zero_point)};
    if (kind.divides) {
        const __m256 one = _mm256_set1_ps(1);
        const __m256 half_scale = _mm256_set1_ps(call->factor * 0.5F);
        with.high = _mm256_div_ps(one, half_scale);
        with.low = _mm256_div_ps(_mm256_fnmadd_ps(with.high, half_scale, one), half_scale);
    }
    return with;
}

// Values first..end-1, where end >= 64. The last block may reach back before `first`.
QX_SPECIALIZED void shortcut_in_cache(shortcut_kind kind, const shortcut_call *call, size_t first,
                                      size_t end)
{
    const shortcut_avx2 with = prepare_shortcut(kind, call);
    const float *values = call->values;
    char *codes = call->codes;
    while (first < end) {
        first = first < end - 64 ? first : end - 64;
        const size_t stop = end - first < CHECKED_VALUES + 64 ? end : first + CHECKED_VALUES;
        __m256i minimum = _mm256_setzero_si256();
        size_t next = first;
        for (; next + 64 <= stop; next += 64) {
            shortcut_64_values(kind, false, &with, values + next, codes + next, &minimum);
        }
        if (next < stop) {
            shortcut_64_values(kind, false, &with, values + stop - 64, codes + stop - 64, &minimum);
        }
        next = stop;
        if (shortcut_failed(minimum)) {
            next = end - first < REDONE_VALUES ? end : first + REDONE_VALUES;
            redo_stepwise(call, first, next - first);
        }
        first = next;
    }
}

// Reads several distant places in turn, which keeps more requests to memory in flight than one
// does. Returns how many values it did, from the first on.
QX_SPECIALIZED size_t shortcut_from_memory(shortcut_kind kind, const shortcut_call *call,
                                           size_t count)
{
    const shortcut_avx2 with = prepare_shortcut(kind, call);
    const float *values = call->values;
    char *codes = call->codes;
    const size_t head = qx_bytes_to_cache_line(codes);
    redo_stepwise(call, 0, head + 64);
    const size_t length = ((count - head) / QX_STREAMS / CHECKED_VALUES) * CHECKED_VALUES;
    for (size_t first = head; first < head + length;) {
        __m256i minimum = _mm256_setzero_si256();
        for (size_t next = first; next < first + CHECKED_VALUES; next += 64) {
            for (size_t at = next; at < next + QX_STREAMS * length; at += length) {
                shortcut_64_values(kind, true, &with, values + at, codes + at, &minimum);
            }
        }
        size_t done = CHECKED_VALUES;
        if (shortcut_failed(minimum)) {
            _mm_sfence();
            done = head + length - first < REDONE_VALUES ? head + length - first : REDONE_VALUES;
            for (size_t stream = 0; stream < QX_STREAMS; stream++) {
                redo_stepwise(call, first + stream * length, done);
            }
        }
        first += done;
    }
    _mm_sfence();
    return head + QX_STREAMS * length;
}

QX_SPECIALIZED void shortcut_of_kind(shortcut_kind kind, const shortcut_call *call, size_t count)
{
    const size_t done =
        count >= QX_STREAMING_BYTES / 5 ? shortcut_from_memory(kind, call, count) : 0;
    shortcut_in_cache(kind, call, done, count);
}

QX_SPECIALIZED void shortcut_by_type(bool divides, const shortcut_call *call, size_t count)
{
    if (call->how->type == QX_U8) {
        shortcut_of_kind((shortcut_kind){QX_U8, divides, false}, call, count);
    } else if (call->how->narrow) {
        shortcut_of_kind((shortcut_kind){QX_I8, divides, true}, call, count);
    } else {
        shortcut_of_kind((shortcut_kind){QX_I8, divides, false}, call, count);
    }
}

void qx_avx2_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                      int32_t zero_point, void *codes)
{
    const shortcut_call call = {how, values, factor, zero_point, codes};
    const bool fits = count >= 64 && (how->type == QX_I8 || (how->type == QX_U8 && !how->narrow));
    if (fits && how->divides && how->rounding == QX_ROUND_AWAY &&
        qx_scale_suits_reciprocal(factor)) {
        shortcut_by_type(true, &call, count);
    } else if (fits && !how->divides && how->rounding == QX_ROUND_EVEN) {
        shortcut_by_type(false, &call, count);
    } else {
        qx_avx2_quantize_stepwise(how, values, count, factor, zero_point, codes);
    }
}
