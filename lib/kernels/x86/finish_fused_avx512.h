// tflm's two roundings, exactly, by two f32 multiply-adds: half the instructions of 64-bit
// products.
//
// For a right shift s and a >= 0, the result is (floor(a * M + D) + 1) >> 1, with M = m / 2^(30 +
// s) and D = 2^-s. Split M into H, a multiple of u = 2^-(23 + s) that f32 holds, and L < u. While
// a <= 2^23, a * L + D is below 2^24 * u, so truncating it to f32 drops only bits below u. They
// can't change the floor, as a * H is a multiple of u, and truncating that sum can't either.
// Every step is monotonic, so a larger a stays beyond the clamp if 2^23 is.
#ifndef QX_X86_FINISH_FUSED_AVX512_H
#define QX_X86_FINISH_FUSED_AVX512_H

#include "core/elements.h"
#include "finish_avx512.h"

// The rows of its block, which is no larger than that of the other forms.
enum {
    QX_FUSED_HIGH,
    QX_FUSED_LOW,
    QX_FUSED_OFFSET
};

// Whether it may stand in for `form`, the one that these channels have. It gives a negative
// accumulator minus the result of |a|, which both of these forms allow.
static inline bool qx_can_finish_fused(const qx_finisher *finisher, size_t channels,
                                       qx_finish_form form)
{
    bool can = finisher->rule == QX_FINISH_TWICE && qx_type_bits(finisher->type) == 8 &&
               (form == QX_FORM_MIRRORED || form == QX_FORM_FLOOR);
    for (size_t c = 0; can && c < channels; c++) {
        const int32_t multiplier = finisher->multipliers[c];
        const int32_t right = -finisher->shifts[c];
        can = multiplier == 0 || (right >= 1 && right <= 14 && multiplier >> (16 + right) != 0);
    }
    return can;
}

// Into a zeroed block. No step rounds.
static inline void qx_pack_fused_lane(const qx_finisher *finisher, size_t channel, int32_t *block,
                                      size_t lane)
{
    const int32_t multiplier = finisher->multipliers[channel];
    const int32_t right = -finisher->shifts[channel];
    if (multiplier == 0) {
        return;
    }
    const float rows[] = {
        [QX_FUSED_HIGH] = qx_f32_over_power_of_two(multiplier & ~127, 30 + right),
        [QX_FUSED_LOW] = qx_f32_over_power_of_two(multiplier & 127, 30 + right),
        [QX_FUSED_OFFSET] = qx_f32_over_power_of_two(1, right),
    };
    for (size_t row = 0; row < sizeof rows / sizeof rows[0]; row++) {
        block[16 * row + lane] = (int32_t)qx_bits_of_f32(rows[row]);
    }
}

QX_SPECIALIZED __m512 qx_avx512_fuse_truncating(__m512 values, const int32_t *block, size_t row,
                                                __m512 addends)
{
    return _mm512_fmadd_round_ps(values, _mm512_castsi512_ps(qx_avx512_finish_row(block, row)),
                                 addends, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

// floor(|a| * M + D), with the sign of a. M is below 1, so it fits 32 bits.
QX_SPECIALIZED __m512i qx_avx512_scale_to_halves(__m512i accumulators, const int32_t *block)
{
    enum {
        A_AND_B_OR_C = 0xea
    };
    const __m512 values = _mm512_cvtepi32_ps(accumulators);
    const __m512i offsets =
        _mm512_ternarylogic_epi32(accumulators, _mm512_set1_epi32(INT32_MIN),
                                  qx_avx512_finish_row(block, QX_FUSED_OFFSET), A_AND_B_OR_C);
    const __m512 low =
        qx_avx512_fuse_truncating(values, block, QX_FUSED_LOW, _mm512_castsi512_ps(offsets));
    return _mm512_cvttps_epi32(qx_avx512_fuse_truncating(values, block, QX_FUSED_HIGH, low));
}

// Two vectors of halves as 16-bit results: times 16385 / 2^15 halves with ties away from zero.
QX_SPECIALIZED __m512i qx_avx512_round_halves(__m512i a, __m512i b)
{
    return _mm512_mulhrs_epi16(_mm512_packs_epi32(a, b), _mm512_set1_epi16(16385));
}

#endif
