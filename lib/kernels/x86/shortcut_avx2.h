// The fast way to codes of at most 8 bits: no division, and no test of each value.
//
// A NaN, or a quotient beyond 32 bits, converts to INT32_MIN and packs to -32768. A running minimum
// notices that, and the stretch is done again stepwise. Any other quotient that packing saturates
// is far outside every 8-bit range, on the right side.
#ifndef QX_X86_SHORTCUT_AVX2_H
#define QX_X86_SHORTCUT_AVX2_H

#include "vectors_avx2.h"

// What is constant in each copy of a loop.
typedef struct qx_shortcut_kind {
    qx_type type;
    bool raises; // clamps to a lowest code that packing doesn't give
    bool divides;
    qx_rounding rounding;
} qx_shortcut_kind;

// The factor of eight values, as a sum.
typedef struct qx_terms {
    __m256 high;
    __m256 low;
} qx_terms;

// For 16 values.
typedef struct qx_shortcut {
    qx_terms terms[2];
    __m256i zero_points; // in the order that _mm256_packs_epi32 gives
} qx_shortcut;

// A divisor must also suit a reciprocal.
static inline bool qx_has_shortcut(const qx_quantizer *how)
{
    return qx_type_in(how->type, QX_BYTE_TYPES | QX_ONLY(QX_I4)) &&
           how->rounding != (how->divides ? QX_ROUND_ADD_HALF : QX_ROUND_AWAY);
}

// Calls `loop` with a constant kind, then the other arguments.
#define QX_BY_ROUNDING(how, type, raises, loop, ...)                                               \
    ((how)->rounding == QX_ROUND_AWAY                                                              \
         ? loop((qx_shortcut_kind){type, raises, true, QX_ROUND_AWAY}, __VA_ARGS__)                \
     : (how)->rounding == QX_ROUND_ADD_HALF                                                        \
         ? loop((qx_shortcut_kind){type, raises, false, QX_ROUND_ADD_HALF}, __VA_ARGS__)           \
     : (how)->divides ? loop((qx_shortcut_kind){type, raises, true, QX_ROUND_EVEN}, __VA_ARGS__)   \
                      : loop((qx_shortcut_kind){type, raises, false, QX_ROUND_EVEN}, __VA_ARGS__))
#define QX_BY_KIND(how, ...)                                                                       \
    ((how)->type == QX_I8   ? QX_BY_ROUNDING(how, QX_I8, true, __VA_ARGS__)                        \
     : (how)->type == QX_U8 ? QX_BY_ROUNDING(how, QX_U8, true, __VA_ARGS__)                        \
                            : QX_BY_ROUNDING(how, QX_I4, true, __VA_ARGS__))

// high + low is 1 / d to about 48 bits, and fma(x, high, x * low) rounds x / d once, from within
// 2^-47 of it. That can differ from fl32(x / d), but never so as to change a step of at most 256:
// this was tried around each tie for all 2^23 significands of d, in both roundings. For ties away
// from zero, d is half the scale, so the ties are odd integers, and truncating keeps their side.
QX_SPECIALIZED qx_terms qx_terms_of(qx_shortcut_kind kind, __m256 factors)
{
    if (!kind.divides) {
        return (qx_terms){.high = factors};
    }
    const __m256 one = _mm256_set1_ps(1);
    const __m256 divisors =
        kind.rounding == QX_ROUND_AWAY ? _mm256_mul_ps(factors, _mm256_set1_ps(0.5F)) : factors;
    const __m256 high = _mm256_div_ps(one, divisors);
    return (qx_terms){high, _mm256_div_ps(_mm256_fnmadd_ps(high, divisors, one), divisors)};
}

QX_SPECIALIZED __m256 qx_shortcut_quotients(qx_shortcut_kind kind, qx_terms terms,
                                            const float *values)
{
    __m256 x = _mm256_loadu_ps(values);
    if (kind.divides) {
        __asm__("" : "+x"(x)); // one load, not one in each product
        return _mm256_fmadd_ps(x, terms.high, _mm256_mul_ps(x, terms.low));
    }
    x = _mm256_mul_ps(x, terms.high);
    if (kind.rounding == QX_ROUND_EVEN) {
        return x;
    }
    const __m256 signs = _mm256_and_ps(x, _mm256_set1_ps(-0.0F));
    return _mm256_add_ps(x, _mm256_or_ps(signs, _mm256_set1_ps(0.5F)));
}

QX_SPECIALIZED __m256i qx_shortcut_integers(qx_shortcut_kind kind, __m256 first, __m256 second)
{
    return kind.rounding == QX_ROUND_EVEN
               ? _mm256_packs_epi32(_mm256_cvtps_epi32(first), _mm256_cvtps_epi32(second))
               : _mm256_packs_epi32(_mm256_cvttps_epi32(first), _mm256_cvttps_epi32(second));
}

// Sixteen codes that lack only the clamp.
QX_SPECIALIZED __m256i qx_shortcut_words(qx_shortcut_kind kind, __m256i integers,
                                         __m256i zero_points, __m256i *minimum)
{
    *minimum = _mm256_min_epi16(*minimum, integers);
    if (kind.rounding != QX_ROUND_AWAY) {
        return _mm256_adds_epi16(integers, zero_points);
    }
    // 16385 / 32768 halves with ties away from zero. The sum can't wrap, and a plain addition has
    // more pipes than a saturating one.
    return _mm256_add_epi16(_mm256_mulhrs_epi16(integers, _mm256_set1_epi16(16385)), zero_points);
}

QX_SPECIALIZED __m256i qx_shortcut_16_integers(qx_shortcut_kind kind, const qx_shortcut *with,
                                               const float *values)
{
    return qx_shortcut_integers(kind, qx_shortcut_quotients(kind, with->terms[0], values),
                                qx_shortcut_quotients(kind, with->terms[1], values + 8));
}

// 32 codes in the order that packing leaves. Those of i4 lack the clamp from above.
QX_SPECIALIZED __m256i qx_shortcut_bytes(qx_shortcut_kind kind, __m256i first, __m256i second,
                                         __m256i lowest)
{
    const __m256i bytes = qx_pack_bytes(kind.type, first, second);
    return kind.raises ? qx_raise_bytes(kind.type, bytes, lowest) : bytes;
}

// 32 codes in order, one a byte.
QX_SPECIALIZED __m256i qx_shortcut_32_values(qx_shortcut_kind kind, const qx_shortcut *with,
                                             const float *values, __m256i lowest, __m256i *minimum)
{
    const __m256i first = qx_shortcut_16_integers(kind, with, values);
    const __m256i second = qx_shortcut_16_integers(kind, with, values + 16);
    return qx_order_bytes(
        qx_shortcut_bytes(kind, qx_shortcut_words(kind, first, with->zero_points, minimum),
                          qx_shortcut_words(kind, second, with->zero_points, minimum), lowest));
}

QX_SPECIALIZED bool qx_shortcut_failed(__m256i minimum)
{
    return _mm256_movemask_epi8(_mm256_cmpeq_epi16(minimum, _mm256_set1_epi16(INT16_MIN))) != 0;
}

#endif
