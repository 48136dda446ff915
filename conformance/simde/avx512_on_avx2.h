// Included before each AVX-512 source, this makes it run on AVX2: SIMDe supplies most intrinsics,
// and the stand-ins here, which follow Intel's definitions, supply those that version 0.7.4 lacks.
// An intrinsic that neither has fails to compile.
#ifndef CONFORMANCE_SIMDE_AVX512_ON_AVX2_H
#define CONFORMANCE_SIMDE_AVX512_ON_AVX2_H

#include <immintrin.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define qx_x86_runs_avx512 qx_x86_runs_avx2

// A lane that is masked off is not accessed, so it can't fault.
static inline simde__m512i stand_in_maskz_loadu_epi8(uint64_t mask, const void *address)
{
    uint8_t bytes[64] = {0};
    for (size_t i = 0; i < sizeof bytes; i++) {
        if ((mask >> i & 1) != 0) {
            bytes[i] = ((const uint8_t *)address)[i];
        }
    }
    return simde_mm512_loadu_si512(bytes);
}

static inline void stand_in_mask_storeu_epi8(void *address, uint64_t mask, simde__m512i vector)
{
    uint8_t bytes[64];
    memcpy(bytes, &vector, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        if ((mask >> i & 1) != 0) {
            ((uint8_t *)address)[i] = bytes[i];
        }
    }
}

// The instruction faults unless the address is a multiple of 64.
static inline void stand_in_stream_si512(void *address, simde__m512i vector)
{
    if ((uintptr_t)address % 64 != 0) {
        __builtin_trap();
    }
    memcpy(address, &vector, sizeof vector);
}

static inline uint32_t stand_in_cmpeq_epi16_mask(simde__m512i a, simde__m512i b)
{
    int16_t lanes[2][32];
    memcpy(lanes[0], &a, sizeof a);
    memcpy(lanes[1], &b, sizeof b);
    uint32_t mask = 0;
    for (size_t i = 0; i < 32; i++) {
        mask |= (uint32_t)(lanes[0][i] == lanes[1][i]) << i;
    }
    return mask;
}

static inline int32_t stand_in_reduce_max_epi32(simde__m512i vector)
{
    int32_t lanes[16];
    memcpy(lanes, &vector, sizeof lanes);
    int32_t largest = lanes[0];
    for (size_t i = 1; i < 16; i++) {
        largest = lanes[i] > largest ? lanes[i] : largest;
    }
    return largest;
}

// Each of the rest is the same instruction at half the width, on each half of its operand. That
// keeps what it does with NaN, overflow and the rounding mode.
#define BY_HALVES(name, result_type, operand_type, half_result_type, half_operand_type, half_of)   \
    static inline result_type stand_in_##name(operand_type operand)                                \
    {                                                                                              \
        half_result_type results[2];                                                               \
        for (size_t i = 0; i < 2; i++) {                                                           \
            half_operand_type half;                                                                \
            memset(&half, 0, sizeof half);                                                         \
            memcpy(&half, (const char *)&operand + i * sizeof operand / 2, sizeof operand / 2);    \
            results[i] = half_of(half);                                                            \
        }                                                                                          \
        result_type result;                                                                        \
        memcpy(&result, results, sizeof result);                                                   \
        return result;                                                                             \
    }

BY_HALVES(cvtepi8_epi32, simde__m512i, __m128i, __m256i, __m128i, _mm256_cvtepi8_epi32)
BY_HALVES(cvtepu8_epi32, simde__m512i, __m128i, __m256i, __m128i, _mm256_cvtepu8_epi32)
BY_HALVES(cvtepu8_epi16, simde__m512i, __m256i, __m256i, __m128i, _mm256_cvtepu8_epi16)
BY_HALVES(cvtepi16_epi32, simde__m512i, __m256i, __m256i, __m128i, _mm256_cvtepi16_epi32)
BY_HALVES(cvtepi32_ps, simde__m512, simde__m512i, __m256, __m256i, _mm256_cvtepi32_ps)
BY_HALVES(cvtepi32_pd, simde__m512d, __m256i, __m256d, __m128i, _mm256_cvtepi32_pd)
BY_HALVES(cvtpd_ps, __m256, simde__m512d, __m128, __m256d, _mm256_cvtpd_ps)
BY_HALVES(cvtph_ps, simde__m512, __m256i, __m256, __m128i, _mm256_cvtph_ps)
BY_HALVES(cvtps_epi32, simde__m512i, simde__m512, __m256i, __m256, _mm256_cvtps_epi32)
BY_HALVES(cvttps_epi32, simde__m512i, simde__m512, __m256i, __m256, _mm256_cvttps_epi32)

static inline simde__m512i stand_in_srai_epi32(simde__m512i vector, int count)
{
    __m256i halves[2];
    memcpy(halves, &vector, sizeof halves);
    halves[0] = _mm256_srai_epi32(halves[0], count);
    halves[1] = _mm256_srai_epi32(halves[1], count);
    return simde_mm512_loadu_si512(halves);
}

static inline simde__m512i stand_in_srav_epi32(simde__m512i vector, simde__m512i counts)
{
    __m256i halves[2][2];
    memcpy(halves[0], &vector, sizeof vector);
    memcpy(halves[1], &counts, sizeof counts);
    halves[0][0] = _mm256_srav_epi32(halves[0][0], halves[1][0]);
    halves[0][1] = _mm256_srav_epi32(halves[0][1], halves[1][1]);
    return simde_mm512_loadu_si512(halves[0]);
}

// The rounding is the instruction's own, whatever MXCSR says, and raises no flag.
static inline simde__m512 stand_in_fmadd_round_ps(simde__m512 a, simde__m512 b, simde__m512 c,
                                                  unsigned rounding)
{
    const unsigned saved = __builtin_ia32_stmxcsr();
    const unsigned own = (saved & ~0x6000U) | (rounding & 3) << 13;
    __m256 halves[3][2];
    memcpy(halves, (simde__m512[]){a, b, c}, sizeof halves);
    __asm__ volatile("ldmxcsr %6\n"
                     "vfmadd231ps %2, %4, %0\n"
                     "vfmadd231ps %3, %5, %1\n"
                     "ldmxcsr %7"
                     : "+&x"(halves[2][0]), "+&x"(halves[2][1])
                     : "x"(halves[0][0]), "x"(halves[0][1]), "x"(halves[1][0]), "x"(halves[1][1]),
                       "m"(own), "m"(saved));
    memcpy(&c, halves[2], sizeof c);
    return c;
}

// The compiler's header, or a later SIMDe, may have made macros of these names.
#undef _mm512_cmpeq_epi16_mask
#define _mm512_cmpeq_epi16_mask stand_in_cmpeq_epi16_mask
#undef _mm512_cvtepi16_epi32
#define _mm512_cvtepi16_epi32 stand_in_cvtepi16_epi32
#undef _mm512_cvtepi32_pd
#define _mm512_cvtepi32_pd stand_in_cvtepi32_pd
#undef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps stand_in_cvtepi32_ps
#undef _mm512_cvtepi8_epi32
#define _mm512_cvtepi8_epi32 stand_in_cvtepi8_epi32
#undef _mm512_cvtepu8_epi16
#define _mm512_cvtepu8_epi16 stand_in_cvtepu8_epi16
#undef _mm512_cvtepu8_epi32
#define _mm512_cvtepu8_epi32 stand_in_cvtepu8_epi32
#undef _mm512_cvtpd_ps
#define _mm512_cvtpd_ps stand_in_cvtpd_ps
#undef _mm512_cvtph_ps
#define _mm512_cvtph_ps stand_in_cvtph_ps
#undef _mm512_cvtps_epi32
#define _mm512_cvtps_epi32 stand_in_cvtps_epi32
#undef _mm512_cvttps_epi32
#define _mm512_cvttps_epi32 stand_in_cvttps_epi32
#undef _mm512_fmadd_round_ps
#define _mm512_fmadd_round_ps stand_in_fmadd_round_ps
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_mask_storeu_epi8
#define _mm512_mask_storeu_epi8 stand_in_mask_storeu_epi8
#undef _mm512_maskz_loadu_epi8
#define _mm512_maskz_loadu_epi8 stand_in_maskz_loadu_epi8
#undef _mm512_reduce_max_epi32
#define _mm512_reduce_max_epi32 stand_in_reduce_max_epi32
#undef _mm512_srai_epi32
#define _mm512_srai_epi32 stand_in_srai_epi32
#undef _mm512_srav_epi32
#define _mm512_srav_epi32 stand_in_srav_epi32
#undef _mm512_stream_si512
#define _mm512_stream_si512 stand_in_stream_si512

#endif
