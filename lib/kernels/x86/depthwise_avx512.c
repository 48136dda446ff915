// The vectors of the AVX-512 depthwise convolution.
#include "avx512.h"
#include "finish_avx512.h"

#define DEPTHWISE_LANES 16
#define depthwise_bounds_of qx_avx512_bounds_of
#define scale_depthwise_sums qx_avx512_scale
typedef __m512i depthwise_vector;
typedef qx_avx512_bounds depthwise_bounds;

QX_SPECIALIZED __m512i load_depthwise_words(const int32_t *words)
{
    return _mm512_loadu_si512(words);
}

QX_SPECIALIZED __m512i add_depthwise_pairs(__m512i sums, __m512i codes, __m512i weights)
{
    return _mm512_dpwssd_epi32(sums, weights, codes);
}

QX_SPECIALIZED void store_depthwise_groups(qx_finish_form form, size_t element_bytes,
                                           const qx_avx512_bounds *bounds, const __m512i *scaled,
                                           uint8_t *const *to, size_t byte)
{
    if (form == QX_FORM_RAW) {
#pragma GCC unroll 4
        for (size_t g = 0; g < 4; g++) {
            _mm512_storeu_si512(to[g] + byte, scaled[g]);
        }
    } else if (element_bytes == sizeof(int16_t)) {
#pragma GCC unroll 2
        for (size_t g = 0; g < 4; g += 2) {
            const __m512i codes = qx_avx512_narrow_to_i16(bounds, scaled[g], scaled[g + 1]);
            _mm256_storeu_si256((__m256i_u *)(to[g] + byte), _mm512_castsi512_si256(codes));
            _mm256_storeu_si256((__m256i_u *)(to[g + 1] + byte),
                                _mm512_extracti64x4_epi64(codes, 1));
        }
    } else {
        const __m512i codes =
            qx_avx512_narrow_to_bytes(bounds, scaled[0], scaled[1], scaled[2], scaled[3]);
        _mm_storeu_si128((__m128i_u *)(to[0] + byte), _mm512_castsi512_si128(codes));
        _mm_storeu_si128((__m128i_u *)(to[1] + byte), _mm512_extracti32x4_epi32(codes, 1));
        _mm_storeu_si128((__m128i_u *)(to[2] + byte), _mm512_extracti32x4_epi32(codes, 2));
        _mm_storeu_si128((__m128i_u *)(to[3] + byte), _mm512_extracti32x4_epi32(codes, 3));
    }
}

#include "depthwise_sums.h"

qx_layer_sizes qx_avx512_depthwise_sizes(const qx_context *context, const qx_weighted *layer)
{
    return qx_tiled_depthwise_sizes(&depthwise_kernels, context, layer);
}

qx_layer_runner *qx_avx512_depthwise_prepare(const qx_context *context, const qx_weighted *layer,
                                             void *plan)
{
    return qx_tiled_depthwise_prepare(&depthwise_kernels, context, layer, plan);
}
