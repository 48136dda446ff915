// Finishes sixteen accumulators at a time; finish_lanes.h says how. Pass `form` as a constant.
#ifndef QX_X86_FINISH_AVX512_H
#define QX_X86_FINISH_AVX512_H

#include <immintrin.h>

#include "finish_lanes.h"
#include "kernels/inlining.h"

QX_SPECIALIZED __m512i qx_avx512_finish_row(const int32_t *block, size_t row)
{
    return _mm512_loadu_si512(block + 16 * row);
}

QX_SPECIALIZED __m512i qx_avx512_shift_left_saturating(__m512i values, __m512i bits)
{
    const __m512i shifted = _mm512_sllv_epi32(values, bits);
    const __m512i end =
        _mm512_xor_si512(_mm512_srai_epi32(values, 31), _mm512_set1_epi32(INT32_MAX));
    return _mm512_mask_mov_epi32(
        end, _mm512_cmpeq_epi32_mask(_mm512_srav_epi32(shifted, bits), values), shifted);
}

// The 64-bit sums of the even lanes of `values`; `odd` says which lanes of the block they are.
QX_SPECIALIZED __m512i qx_avx512_rounded_products(qx_finish_form form, __m512i values,
                                                  const int32_t *block, size_t odd)
{
    const __m512i multipliers = qx_avx512_finish_row(block, QX_ROW_MULTIPLIER + odd);
    const __m512i products = form == QX_FORM_MIRRORED ? _mm512_mul_epu32(values, multipliers)
                                                      : _mm512_mul_epi32(values, multipliers);
    const __m512i sums =
        _mm512_add_epi64(products, qx_avx512_finish_row(block, QX_ROW_EVEN_ROUNDING + odd));
    if (form != QX_FORM_GENERAL) {
        return sums;
    }
    const __m512i nudges = qx_avx512_finish_row(block, QX_ROW_EVEN_NUDGE + odd);
    return _mm512_sub_epi64(sums, _mm512_and_si512(values, nudges));
}

// Rescales accumulators, for one of the narrowing functions below. The lanes keep their order.
QX_SPECIALIZED __m512i qx_avx512_scale(qx_finish_form form, __m512i accumulators,
                                       const int32_t *block)
{
    if (form == QX_FORM_RAW) {
        return accumulators;
    }
    if (form == QX_FORM_F32) {
        const __m512 multipliers =
            _mm512_castsi512_ps(qx_avx512_finish_row(block, QX_ROW_MULTIPLIER));
        const __m512 products = _mm512_mul_ps(_mm512_cvtepi32_ps(accumulators), multipliers);
        return _mm512_cvtps_epi32(_mm512_min_ps(products, _mm512_set1_ps(0x1p16F)));
    }
    __m512i even = form == QX_FORM_MIRRORED ? _mm512_abs_epi32(accumulators) : accumulators;
    if (form == QX_FORM_GENERAL) {
        even =
            qx_avx512_shift_left_saturating(even, qx_avx512_finish_row(block, QX_ROW_LEFT_SHIFT));
    }
    // A permutation of one vector ignores bit 4, so these indices also bring the odd lanes down.
    const __m512i high_halves =
        _mm512_setr_epi32(1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31);
    const __m512i odd = _mm512_permutexvar_epi32(high_halves, even);
    const __m512i high =
        _mm512_permutex2var_epi32(qx_avx512_rounded_products(form, even, block, 0), high_halves,
                                  qx_avx512_rounded_products(form, odd, block, 1));
    const __m512i scaled = _mm512_srav_epi32(high, qx_avx512_finish_row(block, QX_ROW_RIGHT_SHIFT));
    if (form != QX_FORM_MIRRORED) {
        return scaled;
    }
    const __m512i zero = _mm512_setzero_si512();
    return _mm512_mask_sub_epi32(scaled, _mm512_cmpgt_epi32_mask(zero, accumulators), zero, scaled);
}

// The zero point and the clamp, as in finish_avx2.h.
typedef struct qx_avx512_bounds {
    __m512i offset;
    __m512i top;
    __m512i lowest;
} qx_avx512_bounds;

static inline qx_avx512_bounds qx_avx512_bounds_of(const qx_finisher *finisher)
{
    if (finisher->type == QX_I16) {
        return (qx_avx512_bounds){.top = _mm512_set1_epi16((int16_t)finisher->max),
                                  .lowest = _mm512_set1_epi16((int16_t)finisher->min)};
    }
    const uint32_t min = (uint32_t)finisher->min;
    return (qx_avx512_bounds){_mm512_set1_epi16((int16_t)((uint32_t)finisher->zero_point - min)),
                              _mm512_set1_epi8((char)((uint32_t)finisher->max - min)),
                              _mm512_set1_epi8((char)min)};
}

// Two vectors of 16-bit results as i8 or u8 codes. Each 128-bit quarter has eight of each.
QX_SPECIALIZED __m512i qx_avx512_narrow_words(const qx_avx512_bounds *bounds, __m512i a, __m512i b)
{
    const __m512i codes = _mm512_packus_epi16(_mm512_adds_epi16(a, bounds->offset),
                                              _mm512_adds_epi16(b, bounds->offset));
    return _mm512_add_epi8(_mm512_min_epu8(codes, bounds->top), bounds->lowest);
}

// Four scaled vectors as i8 or u8 codes. Each 128-bit quarter has four codes of a, b, c and d in
// turn.
QX_SPECIALIZED __m512i qx_avx512_narrow_unordered(const qx_avx512_bounds *bounds, __m512i a,
                                                  __m512i b, __m512i c, __m512i d)
{
    return qx_avx512_narrow_words(bounds, _mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
}

// Four scaled vectors as 64 i8 or u8 codes in order: a's sixteen, then b's, c's and d's.
QX_SPECIALIZED __m512i qx_avx512_narrow_to_bytes(const qx_avx512_bounds *bounds, __m512i a,
                                                 __m512i b, __m512i c, __m512i d)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
        qx_avx512_narrow_unordered(bounds, a, b, c, d));
}

// Two scaled vectors as 32 i16 codes in order.
QX_SPECIALIZED __m512i qx_avx512_narrow_to_i16(const qx_avx512_bounds *bounds, __m512i a, __m512i b)
{
    const __m512i codes = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                                   _mm512_packs_epi32(a, b));
    return _mm512_max_epi16(_mm512_min_epi16(codes, bounds->top), bounds->lowest);
}

#endif
