// Moves codes between memory and AVX2 registers.
#ifndef QX_X86_VECTORS_AVX2_H
#define QX_X86_VECTORS_AVX2_H

#include <immintrin.h>

#include "avx2.h"
#include "core/elements.h"
#include "kernels/inlining.h"
#include "tuning.h"

QX_SPECIALIZED __m256i qx_load_256(const void *from)
{
    return _mm256_loadu_si256((const __m256i_u *)from);
}

// `streams` needs an address that is a multiple of 32, and a fence after the last store.
QX_SPECIALIZED void qx_store_256(void *to, __m256i vector, bool streams)
{
    if (streams) {
        _mm256_stream_si256((__m256i *)to, vector);
    } else {
        _mm256_storeu_si256((__m256i_u *)to, vector);
    }
}

// A prefetch is a hint that cannot fault, so it may point past a buffer; a C pointer may not.
QX_SPECIALIZED void qx_prefetch_ahead(const void *address)
{
    __asm__("prefetcht0 %c1(%0)" : : "r"(address), "i"(QX_PREFETCH_BYTES));
}

QX_SPECIALIZED void qx_prefetch_next_group(const float *values)
{
    __asm__("prefetcht0 %c1(%0)" : : "r"(values), "i"(QX_CACHED_VALUES * sizeof(float)));
}

static inline size_t qx_bytes_to_cache_line(const void *address)
{
    return (0 - (uintptr_t)address) % 64;
}

// Codes index..index+7 of a type of at most 32 bits. For i4, the index is even.
QX_SPECIALIZED __m256i qx_load_8_codes(qx_type type, const void *codes, size_t index)
{
    const char *bytes = codes;
    switch (type) {
    case QX_I4: {
        int32_t halves = 0;
        memcpy(&halves, bytes + index / 2, sizeof halves);
        const __m256i to_top = _mm256_setr_epi32(28, 24, 20, 16, 12, 8, 4, 0);
        return _mm256_srai_epi32(_mm256_sllv_epi32(_mm256_set1_epi32(halves), to_top), 28);
    }
    case QX_I8:
        return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i_u *)(bytes + index)));
    case QX_U8:
        return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i_u *)(bytes + index)));
    case QX_I16:
        return _mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i_u *)(bytes + 2 * index)));
    default:
        return qx_load_256(bytes + 4 * index);
    }
}

// Two results of _mm256_packs_epi32 become 32 saturated bytes, interleaved by fours.
QX_SPECIALIZED __m256i qx_pack_bytes(qx_type type, __m256i first, __m256i second)
{
    return type == QX_U8 ? _mm256_packus_epi16(first, second) : _mm256_packs_epi16(first, second);
}

// Puts those in the order of their sources.
QX_SPECIALIZED __m256i qx_order_bytes(__m256i bytes)
{
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// The lowest code in every lane of the width that qx_store_32_codes clamps in.
static inline __m256i qx_lowest_codes(qx_type type, bool narrow)
{
    const int32_t lowest = (int32_t)qx_type_min(type) + narrow;
    return type == QX_I32   ? _mm256_set1_epi32(lowest)
           : type == QX_I16 ? _mm256_set1_epi16((int16_t)lowest)
                            : _mm256_set1_epi8((char)lowest);
}

QX_SPECIALIZED __m256i qx_raise_bytes(qx_type type, __m256i bytes, __m256i lowest)
{
    return type == QX_U8 ? _mm256_max_epu8(bytes, lowest) : _mm256_max_epi8(bytes, lowest);
}

// Clamps 32 bytes to at most 7, and packs them as i4 codes.
QX_SPECIALIZED __m128i qx_pair_halves(__m256i bytes)
{
    const __m256i halves =
        _mm256_and_si256(_mm256_min_epi8(bytes, _mm256_set1_epi8(7)), _mm256_set1_epi8(0xf));
    const __m256i pairs = _mm256_maddubs_epi16(halves, _mm256_set1_epi16(0x1001));
    return _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
}

// As codes index..index+31 of a type of at most 8 bits.
QX_SPECIALIZED void qx_store_32_bytes(qx_type type, char *codes, size_t index, __m256i bytes,
                                      bool streams)
{
    if (type == QX_I4) {
        _mm_storeu_si128((__m128i_u *)(codes + index / 2), qx_pair_halves(bytes));
    } else {
        qx_store_256(codes + index, bytes, streams);
    }
}

// Clamps four vectors to a type of at most 32 bits, and stores them as codes index..index+31.
QX_SPECIALIZED void qx_store_32_codes(qx_type type, void *codes, size_t index, const __m256i *wide,
                                      __m256i lowest)
{
    char *bytes = codes;
    if (type == QX_I32) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            qx_store_256(bytes + 4 * index + 32 * i, _mm256_max_epi32(wide[i], lowest), false);
        }
        return;
    }
    const __m256i first = _mm256_packs_epi32(wide[0], wide[1]);
    const __m256i second = _mm256_packs_epi32(wide[2], wide[3]);
    if (type == QX_I16) {
        qx_store_256(bytes + 2 * index,
                     _mm256_max_epi16(_mm256_permute4x64_epi64(first, 0xd8), lowest), false);
        qx_store_256(bytes + 2 * index + 32,
                     _mm256_max_epi16(_mm256_permute4x64_epi64(second, 0xd8), lowest), false);
        return;
    }
    const __m256i ordered = qx_order_bytes(qx_pack_bytes(type, first, second));
    qx_store_32_bytes(type, bytes, index, qx_raise_bytes(type, ordered, lowest), false);
}

#endif
